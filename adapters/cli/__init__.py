"""The `heedful` command. Each subcommand imports what it needs only when it runs."""

import typer

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def chat(context: typer.Context) -> None:
    """Correct it once, and it stays corrected. With no command, chat in the terminal."""
    if not context.invoked_subcommand:
        from adapters.cli import errors, running

        errors.run(running.chat)


@app.command()
def serve() -> None:
    """Answer on Telegram, Slack and LINE, whichever are set up."""
    from adapters.cli import errors, running

    errors.run(running.serve)


def main() -> None:
    app()
