"""The `heedful` command. Each subcommand imports what it needs only when it runs."""

import gc
from importlib import import_module
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
reviewing, sensing = typer.Typer(), typer.Typer()
app.add_typer(reviewing, name="review")
app.add_typer(sensing, name="sense")

Json = Annotated[bool, Option("--json", help="Print JSON.")]
Yes = Annotated[bool, Option("--yes", "-y", help="Go ahead without asking.")]
Space = Annotated[str, Option(help="A space, such as shared. Default: your own.")]
Items = Annotated[list[str], Argument(help="Numbers from the last list, or ids.")]


def _run(target: str, *arguments: object) -> None:
    """Run `adapters.<target>(settings, *arguments)`, and exit with the status that it returns."""
    from adapters.cli import errors

    module, _, name = target.rpartition(".")
    work = getattr(import_module(f"adapters.{module}"), name)
    raise typer.Exit(errors.run(lambda settings: work(settings, *arguments)) or 0)


@app.callback(invoke_without_command=True)
def chat(
    context: typer.Context,
    version: Annotated[bool, Option("--version", help="Print the version.")] = False,
) -> None:
    """Correct it once, and it stays corrected. With no command, chat in the terminal."""
    if version:
        typer.echo(f"heedful {import_module('importlib.metadata').version('heedful')}")
        raise typer.Exit
    if not context.invoked_subcommand:
        _run("cli.running.chat")


@app.command()
def serve() -> None:
    """Answer on Telegram, Slack and LINE, whichever are set up."""
    _run("cli.running.serve")


@app.command()
def setup(
    yes: Annotated[bool, Option("--yes", "-y", help="Check and save what is already set.")] = False,
) -> None:
    """Connect a model and your chat apps, step by step."""
    _run("cli.setup.setup", yes)


@app.command()
def doctor(as_json: Json = False) -> None:
    """Name each fault and its fix. Exits 1 on a fault."""
    _run("cli.doctor.doctor", as_json)


@app.command()
def rules(
    words: Annotated[list[str] | None, Argument(help="Only rules with this text.")] = None,
    every: Annotated[bool, Option("--all", help="Also proposed and retired rules.")] = False,
    as_json: Json = False,
) -> None:
    """List the rules that Heedful follows."""
    _run("cli.looking.rules", " ".join(words or ()), every, as_json)


@reviewing.callback(invoke_without_command=True)
def review(
    context: typer.Context,
    yes: Annotated[bool, Option("--yes", "-y", help="List without asking or deciding.")] = False,
    as_json: Json = False,
) -> None:
    """Go through the decisions that wait for you. With no terminal, list them."""
    if not context.invoked_subcommand:
        _run("cli.reviewing.review", yes, as_json)


@reviewing.command()
def approve(items: Items) -> None:
    """Approve decisions."""
    _run("cli.reviewing.decide", "approved", items)


@reviewing.command()
def reject(items: Items) -> None:
    """Reject decisions."""
    _run("cli.reviewing.decide", "rejected", items)


@app.command()
def undo(change: Annotated[str, Argument(help="The id that was printed with it.")]) -> None:
    """Take back a change made by review, lint --fix or dream."""
    _run("cli.reviewing.undo", change)


@app.command()
def test(yes: Yes = False, as_json: Json = False) -> None:
    """Replay your corrections, after a cost estimate. Exits 1 on a regression."""
    _run("cli.testing.test", yes, as_json)


@app.command()
def search(
    words: Annotated[list[str], Argument(help="What to look for.")],
    limit: Annotated[int, Option(min=1, max=1000, help="The most results to show.")] = 10,
    as_json: Json = False,
) -> None:
    """Search your chats, notes and sources."""
    _run("cli.looking.search", " ".join(words), limit, as_json)


@app.command()
def lint(
    fix: Annotated[bool, Option("--fix", help="First repair what needs no judgement.")] = False,
    as_json: Json = False,
) -> None:
    """Find faults in the knowledge files. Exits 1 on a red one."""
    _run("cli.tidying.lint", fix, as_json)


@app.command()
def dream(
    dry_run: Annotated[bool, Option("--dry-run", help="Only show the plan.")] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Plan a tidy-up of the memory, then make it as one commit."""
    _run("cli.tidying.dream", dry_run, yes, as_json)


@app.command()
def evolve(as_json: Json = False) -> None:
    """Suggest what the knowledge is missing."""
    _run("cli.tidying.evolve", as_json)


@sensing.callback(invoke_without_command=True)
def sense(context: typer.Context, as_json: Json = False) -> None:
    """Look at every source now. Exits 1 if one fails."""
    if not context.invoked_subcommand:
        _run("cli.sensing.poll", as_json)


@sensing.command()
def add(address: Annotated[str, Argument(help="A web or imaps:// address, or a folder.")]) -> None:
    """Follow a feed, page, calendar, mailbox or folder of recordings."""
    _run("cli.sensing.add", address)


@sensing.command("list")
def list_sources(as_json: Json = False) -> None:
    """List the sources."""
    _run("cli.sensing.list_sources", as_json)


@sensing.command()
def remove(number: Annotated[int, Argument(help="Its number in the list.")]) -> None:
    """Stop following a source."""
    _run("cli.sensing.remove", number)


@sensing.command()
def results(
    file: Annotated[Path | None, Argument(help="A CSV, TSV or .xlsx export to add.")] = None,
    as_json: Json = False,
) -> None:
    """Compare how pieces did with and without each rule."""
    _run("cli.sensing.show_results", file, as_json)


@app.command("import")
def import_path(path: Path, space: Space = "", yes: Yes = False, as_json: Json = False) -> None:
    """Bring in instructions, memory or chats from another assistant."""
    _run("cli.transfer.import_path", path, space, yes, as_json)


@app.command()
def export(
    what: Annotated[Literal["claude", "agents", "log"], Argument(help="claude, agents or log.")],
    to: Annotated[Path | None, Option(help="Write to this path.")] = None,
    space: Space = "",
) -> None:
    """Write your rules as CLAUDE.md or AGENTS.md, or your chat log."""
    _run("cli.transfer.export", what, to, space)


@app.command()
def backup(to: Annotated[Path | None, Argument(help="Where to write it.")] = None) -> None:
    """Save the data folder as one archive."""
    _run("cli.transfer.backup", to)


@app.command()
def restore(archive: Path, yes: Yes = False) -> None:
    """Put a backup in the data folder."""
    _run("cli.transfer.restore", archive, yes)


@app.command()
def web(
    port: Annotated[int, Option(min=0, max=65535, help="Default: any free port.")] = 0,
    person: Annotated[str, Option(help="Whose dashboard. Default: the owner's.")] = "",
) -> None:
    """Serve the dashboard on this computer."""
    _run("web.serve", port, person)


@app.command()
def mcp() -> None:
    """Offer your rules and memory to another assistant, as an MCP server on stdio."""
    _run("mcp.server.serve")


def main() -> None:
    gc.set_threshold(50_000)  # Importing and reading files make many objects but little garbage.
    app()
