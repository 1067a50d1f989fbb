"""Times a large repository: python -m tests.repository.speed"""

import random
import subprocess
from datetime import date, timedelta
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from knowledge.bullets import ME, Bullet
from knowledge.checks import Check
from knowledge.edits import Edit
from knowledge.entries import new_id
from knowledge.lint import lint
from knowledge.notes import Note
from knowledge.repository import Repository
from knowledge.rules import Rule

SPACE, TODAY = "people/owner", date(2027, 1, 4)
chance = random.Random(1)


def rule(n):
    days = tuple(TODAY - timedelta(n % 300 + back) for back in (2, 1, 0))
    checks = (Check("banned", f"word{n}"),) if n % 2 else ()
    return Rule.new(SPACE, f"Never write word{n}.", created=days[0], held=days, checks=checks)


def note(n):
    words = [f"word{chance.randrange(9000)}" for _ in range(150)]
    links = [f"[[筆記 {chance.randrange(5000)}]]" for _ in range(3)]
    made = Note.new(SPACE, f"筆記 {n}", " ".join(words + links), "project", created=TODAY)
    return made.but(id=f"n-{n}")


def add(repository, *entries):
    repository.apply(new_id("c"), "Add", [Edit(None, entry) for entry in entries])


def lengthen_history(root, commits):
    commit = "commit refs/heads/main\ncommitter a <a> 1 +0000\ndata 0\n"
    stream = f"{commit}from refs/heads/main^0\n{commit * commits}"
    subprocess.run(["git", "fast-import", "--quiet"], cwd=root, input=stream.encode(), check=True)


def report(step, action, rounds=1):
    times = []
    for n in range(rounds):
        start = perf_counter()
        action(n)
        times.append(perf_counter() - start)
    print(f"| {step} | {median(times) * 1000:.1f} ms |", flush=True)


def read_cold(step, root):
    report(step, lambda _: Repository(root).space(SPACE))


def lint_cold(step, root):
    report(step, lambda _: lint(Repository(root), [SPACE], TODAY))


def in_new_process(measure, *arguments):
    process = get_context("spawn").Process(target=measure, args=arguments)
    process.start()
    process.join()


def main(root):
    repository = Repository(root)
    repository.create()
    repository.history.git("config", "gc.autoDetach", "false")
    lengthen_history(root, 10_000)
    add(repository, *map(rule, range(1000)))
    in_new_process(read_cold, "Read the rules from cold", root)
    add(repository, *map(note, range(5000)))
    in_new_process(read_cold, "Read rules and notes from cold", root)
    report("Look for hand edits, on every turn", lambda _: repository.space(SPACE), 101)
    report("Save a fact", lambda n: add(repository, Bullet.new(SPACE, ME, f"Fact {n}")), 11)
    report("Save a rule", lambda n: add(repository, rule(1000 + n)), 11)
    report("Save a note", lambda n: add(repository, note(5000 + n)), 11)
    in_new_process(lint_cold, "Lint from cold", root)


if __name__ == "__main__":
    with TemporaryDirectory() as home:
        main(Path(home, "knowledge"))
