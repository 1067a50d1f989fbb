"""Markdown as coloured lines, through rich, with nothing dropped that rich would drop."""

import re
from collections.abc import Iterator
from typing import ClassVar

from markdown_it import MarkdownIt
from markdown_it.token import Token
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import CodeBlock, Markdown, MarkdownElement, TableElement
from rich.syntax import Syntax
from rich.table import Table
from rich.text import Text

from adapters.terminal.controls import harmless

_DEPTH = 20  # The parser drops whatever is nested deeper.
_PARSER = (
    MarkdownIt("commonmark", {"html": False, "maxNesting": _DEPTH})
    .enable(["table", "strikethrough"])
    .disable(["image", "reference", "text_join"])
)
# CommonMark sees no bold in "**注意：**文字".
_MISSED_BOLD = re.compile(r"\*\*(?=[^*]*[\u3000-\u303f\uff00-\uffef])([^*\s][^*]*)\*\*")


class _Code(CodeBlock):
    """Neither indented nor wrapped, so that it can be copied."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        code = str(self.text).rstrip()
        coloured = Syntax(code, self.lexer_name, theme=self.theme).highlight(code)
        coloured.rstrip()
        coloured.no_wrap = False
        if options.max_width < console.width:  # In a list or a quote, which crops what overflows.
            yield coloured
        else:
            yield from coloured.render(console, end="\n")


class _Table(TableElement):
    """A long cell folds instead of ending in an ellipsis."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for table in super().__rich_console__(console, options):
            for column in table.columns if isinstance(table, Table) else ():
                column.overflow = "fold"
            yield table


class _Markdown(Markdown):
    elements: ClassVar[dict[str, type[MarkdownElement]]] = Markdown.elements | {
        "fence": _Code,
        "code_block": _Code,
        "table_open": _Table,
    }


def paint(console: Console, markdown: str) -> str:
    """Without links behind words, so that every address shows."""
    tokens = _PARSER.parse(harmless(markdown))
    if any(token.level >= _DEPTH - 1 for token in tokens):
        return f"{harmless(markdown)}\n"
    for token in tokens:
        token.children = token.children and list(_mended(token.children))
    document = _Markdown("", code_theme="ansi_dark", hyperlinks=False)
    document.parsed = tokens
    with console.capture() as painted:
        console.print(document, crop=False)
    return re.sub(r"(?m)(?<! ) +$", "", painted.get()).strip("\n") + "\n"


def paint_choices(console: Console, choices: list[str]) -> str:
    """As many to a row as fit whole."""
    rows: list[str] = []
    for choice in map(harmless, choices):
        if rows and cell_len(f"{rows[-1]}  {choice}") <= console.width:
            rows[-1] += f"  {choice}"
        else:
            rows.append(choice)
    with console.capture() as painted:
        for row in rows:
            console.print(Text(row, "cyan"))
    return painted.get()


def _mended(tokens: list[Token]) -> Iterator[Token]:
    for token in tokens:
        if token.type == "softbreak":
            yield token.copy(type="hardbreak")
        elif token.type == "text_special":  # An escaped mark, or an entity such as &#13;.
            yield token.copy(type="text", content=harmless(token.content))
        elif token.type == "text":
            for index, piece in enumerate(_MISSED_BOLD.split(token.content)):
                words = token.copy(content=piece)
                bold = Token("strong_open", "strong", 1), words, Token("strong_close", "strong", -1)
                yield from bold if index % 2 else [words]
        else:
            yield token
