"""The `heedful` command. Each subcommand imports what it needs only when it runs."""

from importlib import import_module
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

Json = Annotated[bool, Option("--json", help="Print JSON.")]
Yes = Annotated[bool, Option("--yes", "-y", help="Go ahead without asking.")]
Space = Annotated[str, Option(help="A space, such as shared. Default: your own.")]


def _run(target: str, *arguments: object) -> None:
    """Run `adapters.<target>(settings, *arguments)`, and exit with the status that it returns."""
    from adapters.cli import errors

    module, _, name = target.rpartition(".")
    work = getattr(import_module(f"adapters.{module}"), name)
    raise typer.Exit(errors.run(lambda settings: work(settings, *arguments)) or 0)


@app.callback(invoke_without_command=True)
def chat(context: typer.Context) -> None:
    """Correct it once, and it stays corrected. With no command, chat in the terminal."""
    if not context.invoked_subcommand:
        _run("cli.running.chat")


@app.command()
def serve() -> None:
    """Answer on Telegram, Slack and LINE, whichever are set up."""
    _run("cli.running.serve")


@app.command("import")
def import_path(path: Path, space: Space = "", yes: Yes = False, as_json: Json = False) -> None:
    """Bring in instructions, memory or chats from another assistant."""
    _run("cli.transfer.import_path", path, space, yes, as_json)


@app.command()
def export(
    what: Literal["claude", "agents", "log"],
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
    app()
