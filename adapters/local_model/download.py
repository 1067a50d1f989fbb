"""A program that fetches one thing into the cache. If it fails, it prints why."""

import asyncio
import signal
import sys
from pathlib import Path

from filelock import FileLock

from adapters.local_model.cache import MODELS, folder, program

_TINY_FILES = ("config.json", "tokenizer_config.json", "tokenizer.json", "model.safetensors")


def fetch_capable() -> None:
    from huggingface_hub import hf_hub_download

    model = MODELS["capable"]
    hf_hub_download(model.repository, model.file, local_dir=model.path.parent)


def fetch_tiny() -> None:
    """Its publisher offers this model as safetensors, so it is converted here."""
    from huggingface_hub import hf_hub_download

    from adapters.local_model.convert import convert

    model = MODELS["tiny"]
    if not model.path.exists():
        files = {name: Path(hf_hub_download(model.repository, name)) for name in _TINY_FILES}
        unfinished = model.path.with_suffix(".part")
        convert(files, unfinished)
        unfinished.replace(model.path)


async def install_program() -> None:
    import rattler

    machine = rattler.VirtualPackage.detect()
    wanted = ["llama.cpp >=9222 cpu*"]
    packages = await rattler.solve(["conda-forge"], wanted, virtual_packages=machine)
    await rattler.install(packages, folder() / "llama.cpp", execute_link_scripts=False)
    (folder() / "llama.cpp" / "complete").touch()
    print(file=sys.stderr)  # The progress bar leaves its line open.


def fetch(what: str) -> None:
    (folder() / "models").mkdir(parents=True, exist_ok=True)
    with FileLock(folder() / f"{what}.lock"):  # Another home may be fetching the same thing.
        if what == "capable":
            fetch_capable()
        elif what == "tiny":
            fetch_tiny()
        elif not program():
            asyncio.run(install_program())


def first_cause(error: BaseException) -> str:
    """The hub's client wraps every failure in the same advice, so look beneath it."""
    while error.__cause__:
        error = error.__cause__
    if response := getattr(error, "response", None):
        return f"HTTP {response.status_code}"
    return str(error).strip().partition("\n")[0][:200] or type(error).__name__


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it with no traceback.
    try:
        fetch(sys.argv[1])
    except Exception as error:  # noqa: BLE001
        print(first_cause(error))
        sys.exit(1)
