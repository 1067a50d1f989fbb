"""The `heedful` command. Each subcommand imports what it needs only when it runs."""

import gc
import os
import sys
from importlib import import_module
from pathlib import Path

import click
from click import IntRange, argument, option

json = option("--json", "as_json", is_flag=True, help="Print JSON.")
yes = option("--yes", "-y", is_flag=True, help="Go ahead without asking.")
space = option("--space", default="", help="A space, such as shared. Default: your own.")
items = argument("items", nargs=-1, required=True)


def _path(typed: str) -> Path:
    """An unset shell variable must not stand for the current folder."""
    if not typed:
        raise ValueError("The path is empty.")
    return Path(os.path.expanduser(typed))  # noqa: PTH111  pathlib's raises on ~nobody.


def _run(target: str, *arguments: object) -> None:
    """Run `adapters.<target>(settings, *arguments)`, and exit with the status that it returns."""
    from adapters.cli import errors

    module, _, name = target.rpartition(".")
    work = getattr(import_module(f"adapters.{module}"), name)
    sys.exit(errors.run(lambda settings: work(settings, *arguments)) or 0)


def _stands_alone() -> bool:
    return not click.get_current_context().invoked_subcommand


@click.group(
    "heedful", invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="heedful", message="heedful %(version)s")
def app() -> None:
    """Correct it once, and it stays corrected. With no command, chat in the terminal."""
    if _stands_alone():
        _run("cli.running.chat")


@app.command()
def serve() -> None:
    """Answer on Telegram, Slack and LINE, whichever are set up."""
    _run("cli.running.serve")


@app.command()
@option("--yes", "-y", is_flag=True, help="Check and save what is already set.")
def setup(yes: bool) -> None:
    """Connect a model and your chat apps, step by step."""
    _run("cli.setup.setup", yes)


@app.command()
@json
def doctor(as_json: bool) -> None:
    """Name each fault and its fix. Exits 1 on a fault."""
    _run("cli.doctor.doctor", as_json)


@app.command()
@argument("words", nargs=-1)
@option("--all", "every", is_flag=True, help="Also proposed and retired rules.")
@json
def rules(words: tuple[str, ...], every: bool, as_json: bool) -> None:
    """List the rules that Heedful follows, or those with WORDS."""
    _run("cli.looking.rules", " ".join(words), every, as_json)


@app.group(invoke_without_command=True)
@option("--yes", "-y", is_flag=True, help="List without asking or deciding.")
@json
def review(yes: bool, as_json: bool) -> None:
    """Go through the decisions that wait for you. With no terminal, list them."""
    if _stands_alone():
        _run("cli.reviewing.review", yes, as_json)


@review.command()
@items
def approve(items: tuple[str, ...]) -> None:
    """Approve decisions, by their numbers in the last list or their ids."""
    _run("cli.reviewing.decide", "approved", items)


@review.command()
@items
def reject(items: tuple[str, ...]) -> None:
    """Reject decisions, by their numbers in the last list or their ids."""
    _run("cli.reviewing.decide", "rejected", items)


@app.command()
@argument("change")
def undo(change: str) -> None:
    """Take back a change. CHANGE is the id printed by review, import, lint --fix or dream."""
    _run("cli.reviewing.undo", change)


@app.command()
@yes
@json
def test(yes: bool, as_json: bool) -> None:
    """Replay your corrections, after a cost estimate. Exits 1 on a regression."""
    _run("cli.testing.test", yes, as_json)


@app.command()
@argument("words", nargs=-1, required=True)
@option("--limit", type=IntRange(1, 1000), default=10, help="The most results to show.")
@json
def search(words: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Search your chats, notes and sources."""
    _run("cli.looking.search", " ".join(words), limit, as_json)


@app.command()
@option("--fix", is_flag=True, help="First repair what needs no judgement.")
@json
def lint(fix: bool, as_json: bool) -> None:
    """Find faults in the knowledge files. Exits 1 on a red one."""
    _run("cli.tidying.lint", fix, as_json)


@app.command()
@option("--dry-run", is_flag=True, help="Only show the plan.")
@yes
@json
def dream(dry_run: bool, yes: bool, as_json: bool) -> None:
    """Plan a tidy-up of the memory, then make it as one commit."""
    _run("cli.tidying.dream", dry_run, yes, as_json)


@app.command()
@json
def evolve(as_json: bool) -> None:
    """Suggest what the knowledge is missing."""
    _run("cli.tidying.evolve", as_json)


@app.group(invoke_without_command=True)
@json
def sense(as_json: bool) -> None:
    """Look at every source now. Exits 1 if one fails."""
    if _stands_alone():
        _run("cli.sensing.poll", as_json)
    given = {"as_json": as_json}  # As in `sense --json list`.
    click.get_current_context().default_map = {"list": given, "results": given}


@sense.command()
@argument("address")
def add(address: str) -> None:
    """Follow a feed, page, calendar, imaps:// mailbox or folder of recordings."""
    _run("cli.sensing.add", address)


@sense.command("list")
@json
def list_sources(as_json: bool) -> None:
    """List the sources."""
    _run("cli.sensing.list_sources", as_json)


@sense.command()
@argument("number", type=int)
def remove(number: int) -> None:
    """Stop following the source with this number in the list."""
    _run("cli.sensing.remove", number)


@sense.command()
@argument("file", type=_path, required=False)
@json
def results(file: Path | None, as_json: bool) -> None:
    """Compare how pieces did with and without each rule. FILE adds a CSV, TSV or .xlsx export."""
    _run("cli.sensing.show_results", file, as_json)


@app.command("import")
@argument("path", type=_path)
@space
@yes
@json
def import_path(path: Path, space: str, yes: bool, as_json: bool) -> None:
    """Bring in instructions, memory or chats from another assistant."""
    _run("cli.transfer.import_path", path, space, yes, as_json)


@app.command()
@argument("what", type=click.Choice(["claude", "agents", "log"], case_sensitive=False))
@option("--to", type=_path, metavar="PATH", help="Write to this path.")
@space
def export(what: str, to: Path | None, space: str) -> None:
    """Write out your rules or your chat log. WHAT is claude, agents or log."""
    _run("cli.transfer.export", what, to, space)


@app.command()
@argument("to", type=_path, required=False)
def backup(to: Path | None) -> None:
    """Save the data folder as one archive, at TO if given."""
    _run("cli.transfer.backup", to)


@app.command()
@argument("archive", type=_path)
@yes
def restore(archive: Path, yes: bool) -> None:
    """Put a backup in the data folder."""
    _run("cli.transfer.restore", archive, yes)


@app.command()
@option("--port", type=IntRange(0, 65535), default=0, help="Default: any free port.")
@option("--person", default="", help="Whose dashboard. Default: the owner's.")
def web(port: int, person: str) -> None:
    """Serve the dashboard on this computer."""
    _run("web.serve", port, person)


@app.command()
def mcp() -> None:
    """Offer your rules and memory to other tools, over MCP."""
    _run("mcp.server.serve")


def main() -> None:
    gc.set_threshold(50_000)  # Importing and reading files make many objects but little garbage.
    app(prog_name="heedful")
