"""Runs git in one repository, the same way whatever its user's settings and locale."""

import os
import time
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import IO, Any

HEEDFUL = "Heedful"
_EMAIL = "heedful@localhost"
_SETTINGS = (
    "commit.gpgsign=false",
    "commit.cleanup=whitespace",
    "core.abbrev=no",
    "core.autocrlf=false",
    f"core.hooksPath={os.devnull}",
    "core.quotePath=false",
    "i18n.commitEncoding=UTF-8",
    "i18n.logOutputEncoding=UTF-8",
    "log.showSignature=false",
)
# GitPython guards options that read a file. These two are given files that we have just written.
_READ_OUR_FILES = ("commit", "reset")
GIT = ("git", "--literal-pathspecs", *(part for setting in _SETTINGS for part in ("-c", setting)))


class GitError(Exception):
    """Git is missing or failed; the text is its last line."""

    @classmethod
    def among(cls, errors: str) -> GitError:
        lines = errors.strip().splitlines() or ["git failed"]
        causes = (line for line in lines if line.startswith(("fatal", "error")))
        return cls(next(causes, lines[-1]))


class GitCommand:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.environment = {
            "GIT_DIR": str(root / ".git"),  # Never an outer repository, whatever happens here.
            "GIT_WORK_TREE": str(root),
            "GIT_AUTHOR_NAME": HEEDFUL,
            "GIT_AUTHOR_EMAIL": _EMAIL,
            "GIT_COMMITTER_NAME": HEEDFUL,
            "GIT_COMMITTER_EMAIL": _EMAIL,
            "GIT_TERMINAL_PROMPT": "0",
            "GIT_OPTIONAL_LOCKS": "0",
        }

    def __call__(
        self,
        *arguments: str,
        stdin: Path | IO[bytes] | None = None,
        stdout: IO[bytes] | None = None,
    ) -> bytes:
        for _ in range(20):
            with ExitStack() as stack:
                source = stack.enter_context(stdin.open("rb")) if isinstance(stdin, Path) else stdin
                status, output, errors = self._git.execute(
                    [*GIT, *arguments],
                    istream=source,
                    output_stream=stdout,
                    with_extended_output=True,
                    with_exceptions=False,
                    stdout_as_string=False,
                    strip_newline_in_stdout=False,
                    allow_unsafe_options=arguments[0] in _READ_OUR_FILES,
                )
            if not status:
                return b"" if stdout else bytes(output)
            if "index.lock" not in errors:
                break
            time.sleep(0.05)  # A person's editor is looking at the repository.
        raise GitError.among(errors)

    def text(self, *arguments: str) -> str:
        return self(*arguments).decode(errors="replace").strip()

    def paths(self, command: str, *arguments: str) -> list[str]:
        return [os.fsdecode(path) for path in self(command, "-z", *arguments).split(b"\0") if path]

    @cached_property
    def _git(self) -> Any:
        try:
            from git import Git
        except ImportError:
            raise GitError("git is not installed") from None
        git = Git(self.root)
        git.update_environment(**self.environment)
        return git
