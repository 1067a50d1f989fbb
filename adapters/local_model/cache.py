"""The models and the server program, kept in the user's cache folder for every home to share."""

import asyncio
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from platformdirs import user_cache_path

from bot.chat import Problem
from bot.locales import plain

Kind = Literal["capable", "tiny"]


class Model(NamedTuple):
    repository: str
    file: str
    context: int  # Tokens.
    download: str

    @property
    def name(self) -> str:
        return self.file.rpartition("-")[0]

    @property
    def path(self) -> Path:
        return folder() / "models" / self.file


MODELS: dict[Kind, Model] = {
    "capable": Model(
        "unsloth/Qwen3-4B-Instruct-2507-GGUF", "Qwen3-4B-Instruct-2507-Q4_K_M.gguf", 16384, "2.5 GB"
    ),
    "tiny": Model(
        "HuggingFaceTB/SmolLM2-135M-Instruct", "SmolLM2-135M-Instruct-Q8_0.gguf", 8192, "270 MB"
    ),
}


class Installed(NamedTuple):
    kind: Kind
    program: str


def folder() -> Path:
    return user_cache_path("heedful", appauthor=False)


def program() -> str | None:
    return shutil.which("llama-server") or _own_program()


def _own_program() -> str | None:
    prefix = folder() / "llama.cpp"
    places = os.pathsep.join([str(prefix / "bin"), str(prefix / "Library" / "bin")])
    return shutil.which("llama-server", path=places) if (prefix / "complete").exists() else None


def tell(language: str, key: str, **values: object) -> None:
    print(plain(language, key, **values), file=sys.stderr, flush=True)


async def install(kind: Kind, language: str) -> Installed:
    """Download whatever is missing. With everything cached, this needs no network."""
    model = MODELS[kind]
    if not model.path.exists():
        tell(language, "local.downloading", name=model.name, size=model.download)
        if cause := await _download(kind):
            raise Problem(f"local.no_{kind}", name=model.name, cause=cause)
    if not (found := program()):
        tell(language, "local.downloading", name="llama.cpp", size="200 MB")
        cause = await _download("program")
        if not (found := program()):
            raise Problem("local.no_program", cause=cause)
    return Installed(kind, found)


async def _download(what: str) -> str:
    """Why it failed, if it did. A child can be interrupted, and takes its libraries with it."""
    command = [sys.executable, "-P", "-X", "utf8", "-m", "adapters.local_model.download", what]
    child = await asyncio.create_subprocess_exec(
        *command, stdin=asyncio.subprocess.DEVNULL, stdout=asyncio.subprocess.PIPE
    )
    try:
        cause, _ = await child.communicate()
    finally:
        with suppress(ProcessLookupError):
            child.kill()
        await child.wait()
    return (cause.decode().strip() or f"exit {child.returncode}") if child.returncode else ""
