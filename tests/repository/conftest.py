import subprocess
from datetime import date
from itertools import count

import pytest

from knowledge.edits import Edit
from knowledge.repository import Repository


class Owner:
    """Someone with an editor and git, beside a running Heedful."""

    name, today = "people/owner", date(2027, 3, 1)

    def __init__(self, root):
        self.root, self.folder = root, root / self.name
        self.repository, self._changes = Repository(root), count()
        self.repository.create()

    @property
    def space(self):
        return self.repository.space(self.name)

    def save(self, file, content):
        path = self.folder / file
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def text(self, file):
        return (self.folder / file).read_bytes().decode()

    def apply(self, *edits):
        return self.repository.apply(f"c-{next(self._changes)}", "Change", edits)

    def add(self, *entries):
        self.apply(*(Edit(None, entry) for entry in entries))
        return self.space.find(entries[0].id)

    def settle(self):
        self.repository.settle([self.name], self.today)

    def git(self, *arguments, at=None):
        command = ["git", "-c", "user.name=Owner", "-c", "user.email=o@example.com", *arguments]
        done = subprocess.run(command, cwd=at or self.root, check=True, capture_output=True)
        return done.stdout.decode(errors="replace").rstrip()

    def all_objects(self):
        return self.git("cat-file", "--batch-all-objects", "--batch")


@pytest.fixture
def owner(tmp_path):
    return Owner(tmp_path / "home" / "knowledge")
