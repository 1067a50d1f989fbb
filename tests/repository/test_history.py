import os
import subprocess
import sys
from pathlib import Path

import pytest

from knowledge import files
from knowledge.bullets import ME, THREADS, Bullet
from knowledge.edits import Edit, Stale, inverse
from knowledge.history import BY_HAND, GitError
from knowledge.notes import Note
from knowledge.repository import FormatError, Repository
from knowledge.rules import Rule
from knowledge.secrets import redact

KEY = "sk-ant-" + "a1B2" * 8
SCRIPT = """
import os, sys
from datetime import date
from pathlib import Path
from knowledge.bullets import Bullet
from knowledge.edits import Edit
from knowledge.repository import Repository
from knowledge.rules import Rule
repository, space = Repository(Path(sys.argv[1])), "people/owner"
"""
GRADUATE = """
rule = Rule(space=space, id="r-1", file="rules/a.md", text="Be brief.", status="graduated")
fact = Bullet(space=space, id="f-1", file="me.md", text="Likes tea")
repository.apply("once", "Save", [Edit(None, rule), Edit(None, fact)])
"""
DIE_BEFORE = """
def die(event, arguments):
    if event in ("os.rename", "subprocess.Popen") and {step!r} in str(arguments[1]):
        os._exit(9)
sys.addaudithook(die)
"""


def start(owner, script, **environment):
    command = [sys.executable, "-c", SCRIPT + script, str(owner.root)]
    return subprocess.Popen(command, cwd=Path(__file__).parents[2], env=os.environ | environment)


def test_two_processes_and_an_editor_all_keep_their_changes(owner):
    owner.save(THREADS, "- first\n")
    script = """
for n in range(8):
    text = f"{os.getpid()} {n}"
    repository.apply(text, "Save", [Edit(None, Bullet.new(space, "threads.md", text))])
"""
    writers = [start(owner, script) for _ in range(2)]
    for n in range(4):
        owner.add(Bullet.new(owner.name, THREADS, f"mine {n}"))
        owner.save(ME, f"- by hand {n}\n")
        owner.settle()
    assert [writer.wait() for writer in writers] == [0, 0]
    assert len({thread.text for thread in owner.space.bullets(THREADS)}) == 21
    assert owner.git("status", "--porcelain") == ""


def test_a_save_between_reading_and_replacing_survives(owner, monkeypatch):
    owner.save(THREADS, "- first\n")
    saves = ["- first\n- by hand\n"]
    monkeypatch.setattr(files.os, "fsync", lambda _: saves and owner.save(THREADS, saves.pop()))
    owner.add(Bullet.new(owner.name, THREADS, "new"))
    assert [thread.text for thread in owner.space.bullets(THREADS)] == ["first", "by hand", "new"]


@pytest.mark.parametrize("step", ["SOUL.md", "a.md", "me.md", "'update-index'", "'commit'"])
def test_a_change_killed_at_any_step_is_applied_once(owner, step):
    assert start(owner, DIE_BEFORE.format(step=step) + GRADUATE).wait() == 9
    for _ in range(2):
        names = {"repository": Repository(owner.root), "space": owner.name}
        exec(GRADUATE, {"Rule": Rule, "Bullet": Bullet, "Edit": Edit, **names})
    owner.settle()
    assert owner.git("log", "--format=%s").splitlines()[:2] == ["Save", "Record format 1"]
    assert [entry.text for entry in owner.space.entries] == ["Be brief.", "Likes tea"]
    assert owner.text("SOUL.md").count("Be brief.") == 1
    assert owner.git("status", "--porcelain") == ""


def test_a_killed_commit_of_hand_edits_and_its_dead_lock_are_cleared_up(owner):
    owner.save(ME, "- tea\n")
    script = DIE_BEFORE.format(step="'commit'") + "repository.settle([space], date.min)"
    assert start(owner, script).wait() == 9
    (owner.root / ".git/index.lock").touch()
    (owner.root / ".git/objects/maintenance.lock").touch()
    owner.settle()
    assert owner.git("log", "-1", "--format=%an: %s") == f"{BY_HAND}: Edit people/owner/me.md"
    assert not list(owner.root.glob(".git/**/*.lock"))


def test_an_old_change_is_not_applied_again_after_its_undo(owner):
    edits = [Edit(None, Bullet.new(owner.name, ME, "tea"))]
    first = owner.repository.apply("old", "Save\n\nChange-Id: forged\nEvent: 8", edits)
    assert owner.repository.apply("forged", "Undo", inverse(edits)) not in ("", first)
    empty = "commit refs/heads/main\ncommitter a <a> 1 +0000\ndata 0\n"
    stream = f"{empty}from refs/heads/main^0\n{empty * 200}"
    subprocess.run(
        ["git", "fast-import", "--quiet"], cwd=owner.root, input=stream.encode(), check=True
    )
    assert Repository(owner.root).apply("old", "Save", edits) == first
    assert not owner.space.entries


def test_edits_merge_unless_their_entry_was_changed(owner):
    rule = owner.add(Rule.new(owner.name, "Be brief."))
    owner.apply(Edit(rule, rule.on("held", owner.today)), Edit(rule, rule.but(evidence=("a",))))
    owner.apply(Edit(rule, rule.but(text="Be short.", evidence=("b",))))
    [now] = owner.space.rules
    assert (now.text, now.held, now.evidence) == ("Be short.", (owner.today,), ("a", "b"))
    with pytest.raises(Stale):
        owner.apply(Edit(rule, rule.but(status="graduated")))


def test_a_note_is_renamed_in_one_commit_and_never_onto_another(owner):
    note = owner.add(Note.new(owner.name, "Old", "x", "project"))
    owner.apply(Edit(note, None), Edit(None, note.but(file="notes/New.md")))
    assert [note.title for note in owner.space.notes] == ["New"]
    assert owner.git("status", "--porcelain") == ""
    with pytest.raises(Stale):
        owner.add(Note.new(owner.name, "New", "y", "project"))


def test_only_hand_edits_unsettle_a_space(owner):
    owner.add(Rule.new(owner.name, "Be brief."))
    assert owner.repository.is_settled(owner.space)
    owner.save(ME, "- tea\n")
    owner.add(Rule.new(owner.name, "Be kind."))
    assert not owner.repository.is_settled(owner.space)
    owner.settle()
    assert owner.repository.is_settled(owner.space)


@pytest.mark.parametrize("inside", ["home [1]/knowledge", "."])
def test_an_existing_repository_keeps_its_files_and_staged_changes(owner, tmp_path, inside):
    vault = tmp_path / "vault"
    vault.mkdir()
    owner.git("init", at=vault)
    for name in (".gitignore", "draft.md"):
        (vault / name).write_text("mine\n")
    owner.git("add", "draft.md", at=vault)
    theirs = type(owner)((vault / inside).resolve())
    theirs.add(Rule.new(theirs.name, "Be brief."))
    theirs.settle()
    assert (vault / ".gitignore").read_text() == "mine\n"
    assert owner.git("status", "--porcelain", at=vault) == "A  draft.md\n?? .gitignore"
    assert "rules/" in theirs.git("ls-tree", "-r", "HEAD")


def test_a_clone_ignores_overviews_and_leaves_other_peoples_files(owner, tmp_path):
    owner.git("clone", str(owner.root), str(tmp_path / "copy"))
    copy = type(owner)(tmp_path / "copy")
    for file in ("notes/INDEX.md", "notes/.obsidian/a.md", "me.md~", "notes/vault/b.md"):
        copy.save(file, "x")
    copy.git("init", at=copy.folder / "notes/vault")
    copy.settle()
    assert copy.git("ls-files", "people") == "people/owner/notes/INDEX.md"
    assert "owner/INDEX.md" not in copy.git("status", "--porcelain")


def test_a_newer_format_is_refused(owner):
    (owner.root / ".heedful-format").write_text("2\n")
    with pytest.raises(FormatError):
        Repository(owner.root).create()


def test_text_survives_a_locale_that_cannot_spell_it(owner):
    owner.git("config", "i18n.commitEncoding", "cp950")
    owner.git("config", "i18n.logOutputEncoding", "cp950")
    script = f"""
import locale
locale.getencoding = locale.getpreferredencoding = lambda *_: "cp950"
text = {"記住🙂"!a}
repository.apply("c", text, [Edit(None, Bullet.new(space, "me.md", text))])
assert repository.history.log("-1")[0].subject == repository.space(space).entries[0].text == text
"""
    assert start(owner, script, LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0").wait() == 0
    assert owner.space.entries[0].text == "記住🙂"


def test_secrets_stay_out_of_git_and_are_reported(owner):
    owner.settle()
    owner.repository.apply("c", f"Save {KEY}", [Edit(None, Rule.new(owner.name, "Be brief."))])
    owner.add(Bullet.new(owner.name, THREADS, f"Rotate {KEY}"))
    assert not owner.repository.is_settled(owner.space)
    owner.save(ME, f"- tea\n- key {KEY}\n")
    owner.settle()
    assert KEY not in owner.all_objects()
    faults = owner.repository.uncommitted[owner.name]
    assert [(f.path, f.line) for f in faults] == [
        (f"{owner.name}/{ME}", 2),
        (f"{owner.name}/{THREADS}", 1),
    ]
    owner.save(ME, "- tea\n")
    owner.settle()
    assert owner.git("show", f"HEAD:{owner.name}/{ME}") == "- tea"


@pytest.mark.parametrize(
    "text",
    [
        *(
            "密碼是{}",
            "密碼是：{}",
            "密碼 {}",
            "**Password:** {}",
            "my password is: {}",
            "pwd:  {}",
        ),
        *("api_key = `{}`", "AWS_SECRET_ACCESS_KEY={}", "https://me:{}@example.com", "Bearer {}"),
    ],
)
def test_a_labelled_secret_is_redacted_once(text):
    assert redact(text.format("hunter2abc")) == text.format("[secret]")
    assert redact(text.format("[secret]")) == text.format("[secret]")


@pytest.mark.parametrize("text", ["PWD=/home/user1/work", "token = tokenizer1.encode(text)"])
def test_what_only_looks_labelled_is_left(text):
    assert redact(text) == text


def test_a_purge_leaves_no_trace_and_keeps_the_rest(owner):
    gone = [
        Bullet.new(owner.name, ME, "Sees Dr O'Neil"),
        Note.new(owner.name, "診所: 台南", "x", "user"),
    ]
    kept = Edit(None, Bullet.new(owner.name, ME, "tea"))
    edits = [Edit(None, entry) for entry in gone]
    owner.repository.apply("first", "Remember: sees dr\nO'Neil", [*edits, kept])
    owner.git("tag", "-am", "Sees Dr O'Neil", "v1")
    owner.git("branch", "old")
    owner.apply(*inverse(edits))
    other, commits = Repository(owner.root), owner.git("rev-list", "--count", "HEAD")
    other.apply("nothing", "", [])

    assert owner.repository.purge(["Sees Dr O'Neil", "診所: 台南", " "]) == []
    assert not any(word in owner.all_objects() for word in ("Neil", "台南"))
    assert not any(b"Neil" in p.read_bytes() for p in owner.root.parent.rglob("*") if p.is_file())
    assert owner.git("rev-list", "--count", "HEAD") == commits
    assert owner.git("status", "--porcelain") == owner.git("fsck") == ""
    assert other.apply("first", "Again", edits) == owner.git("rev-parse", "old")
    assert owner.repository.purge(["tea"]) == [f"{owner.name}/{ME}"]


def test_a_purge_will_not_destroy_a_stash(owner):
    (owner.root / "shared/SOUL.md").write_text("draft")
    owner.git("stash")
    with pytest.raises(GitError, match="stash"):
        owner.repository.purge(["draft"])
