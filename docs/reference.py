"""Rewrites the tables of docs/commands.md from the definitions: python -m docs.reference"""

from pathlib import Path

from adapters.cli import app
from bot.commands import menu

PAGE = Path(__file__).with_name("commands.md")


def chat_rows():
    yield from ("| Command | Does |", "|---|---|")
    yield from (f"| `/{name}` | {about} |" for name, about in menu("en"))


def cli_rows():
    yield from ("| Command | Does | Arguments and options |", "|---|---|---|")
    for path, command in walk("heedful", app):
        arguments = [p for p in command.params if p.param_type_name == "argument"]
        usage = " ".join([path, *map(spelling, arguments)])
        details = (f"`{spelling(p)}` {p.help}" for p in command.params if p not in arguments)
        yield f"| `{usage}` | {command.help} | {'<br>'.join(details)} |"


def walk(path, command):
    yield path, command
    for name, inner in getattr(command, "commands", {}).items():
        yield from walk(f"{path} {name}", inner)


def spelling(parameter):
    name = parameter.name.upper() + "..." * (parameter.nargs < 0)
    if parameter.param_type_name == "option":
        return parameter.opts[0] if parameter.is_flag else f"{parameter.opts[0]} {name}"
    return name if parameter.required else f"[{name}]"


def updated(page):
    for name, rows in (("chat", chat_rows()), ("cli", cli_rows())):
        before, marker, rest = page.partition(f"<!-- {name} -->")
        page = "\n".join([before + marker, "", *rows, "", rest[rest.index("<!-- end -->") :]])
    return page


if __name__ == "__main__":
    PAGE.write_text(updated(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
