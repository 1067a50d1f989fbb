"""One Markdown file for each task that a model is given. `$name` marks a value."""

import re
from functools import cache
from importlib.resources import files
from string import Template

_OUR_TAGS = re.compile(
    r"<(?=/?(?:outside|from|now|rules|notice|words|request|reply|quoted|material|redo)\b)",
    re.IGNORECASE,
)


def render(task: str, /, **values: object) -> str:
    return _template(task).substitute(values)


def inert(text: str) -> str:
    """Text that cannot open or close one of the tags that give a prompt its structure."""
    return _OUR_TAGS.sub("‹", text)


def tagged(tag: str, text: str, **attributes: object) -> str:
    """Text in a tag that it cannot break out of; nothing when the text is empty."""
    values = {name: re.sub(r'["<>\n]', " ", str(value)) for name, value in attributes.items()}
    opening = "".join(f' {name}="{value}"' for name, value in values.items() if value)
    return f"<{tag}{opening}>\n{inert(text)}\n</{tag}>" if text else ""


def joined(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


@cache
def _template(task: str) -> Template:
    return Template((files(__name__) / f"{task}.md").read_text(encoding="utf-8").strip())
