"""Markdown as clean text, for places that show no markup. No word or address is lost."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, emphasis
from markdown_it.tree import SyntaxTreeNode as Node

_DEPTH = 40  # The parser drops whatever is nested deeper.
_PARSER = (
    MarkdownIt("commonmark", {"html": False, "maxNesting": _DEPTH})
    .enable(["table", "strikethrough"])
    # An unused "[1]: address" would vanish; unjoined, an escaped star stays apart from markup.
    .disable(["reference", "text_join"])
)
_MAYBE_MARKUP = re.compile(r"[\\`*_\[<>~|&#\r]|^(?:[-+=\s]|\d+[.)])", re.MULTILINE)
_CJK = re.compile(r"[\u3000-\u9fff\uff00-\uffef]")
_MID_WORD = re.compile(r"(?:[0-9A-Za-z)]|://[!-~]*)\Z")
_CELL_BORDER = re.compile(r"(?<!\\)\|")


def plain_text(markdown: str) -> str:
    if not _MAYBE_MARKUP.search(markdown):
        return markdown.strip()
    tree = parse(markdown)
    return _blocks(tree, lines_of(markdown)) if tree else markdown.strip()


def parse(markdown: str) -> Node | None:
    """None when it is nested so deeply that the parser would drop words."""
    tokens = _PARSER.parse(markdown)
    inner = (child for token in tokens for child in token.children or ())
    return None if any(token.level >= _DEPTH - 1 for token in (*tokens, *inner)) else Node(tokens)


def unfenced(draft: str) -> tuple[str, str | None]:
    """A draft's content, and its code language if it is one fenced block."""
    tree = parse(draft) if draft.lstrip().startswith(("```", "~~~")) else None
    if not tree or [node.type for node in tree.children] != ["fence"]:
        return draft, None
    return tree.children[0].content.removesuffix("\n"), tree.children[0].info.strip()


def lines_of(markdown: str) -> list[str]:
    """As the parser numbers them."""
    return re.split(r"\r\n?|\n", markdown)


def _emphasis(state: StateInline, silent: bool) -> bool:
    """CommonMark does not see bold in **注意：**內容, which is how models write Chinese."""
    start = state.pos
    if not emphasis.tokenize(state, silent):
        return False
    before, after = state.src[start - 1 : start], state.src[state.pos : state.pos + 1]
    if state.src[start : state.pos] == "**" and _CJK.search(before + after):
        for star in state.delimiters[-2:]:
            star.open, star.close = bool(after.strip()), bool(before.strip())
    return True


_PARSER.inline.ruler.at("emphasis", _emphasis)


def _blocks(parent: Node, source: list[str], gap: str = "\n\n") -> str:
    return gap.join(filter(None, (_block(node, source) for node in parent.children)))


def _block(node: Node, source: list[str]) -> str:
    match node.type:
        case "fence" | "code_block":
            return node.content.rstrip("\n")
        case "hr":
            return "———"
        case "blockquote":
            return "\n".join(f"│ {line}".rstrip() for line in _blocks(node, source).split("\n"))
        case "bullet_list" | "ordered_list":
            return _list(node, source)
        case "table":
            return _table(node, source)
    return _inline(node)


def _list(node: Node, source: list[str]) -> str:
    lines = []
    for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
        marker = f"{number}." if node.type == "ordered_list" else "•"
        lines.append(f"{marker} {_blocks(item, source, chr(10))}".replace("\n", "\n   ").rstrip())
    return "\n".join(lines)


def _table(node: Node, source: list[str]) -> str:
    """A phone is too narrow for columns, so each row becomes labelled lines."""
    head, *rows = [
        [_inline(cell) for cell in row.children] for part in node.children for row in part.children
    ]
    lines = source[slice(*node.map or (0, 0))]
    if any(len(_CELL_BORDER.findall(line.strip("> ").strip("|"))) >= len(head) for line in lines):
        return "\n".join(lines)  # The parser would drop the cells that have no heading.
    if len(head) <= 2 or not rows:
        return "\n".join(_labelled(*row) for row in (head, *rows))
    return "\n\n".join("\n".join(map(_labelled, head, row, strict=True)) for row in rows)


def _labelled(*cells: str) -> str:
    return ": ".join(filter(None, cells))


def _inline(parent: Node) -> str:
    text = ""
    for node in parent.children:
        text += _span(node, text[-200:])
    return text


def _span(node: Node, before: str) -> str:
    match node.type:
        case "softbreak" | "hardbreak":
            return "\n"
        case "link" | "image":
            label, address = _inline(node), str(node.attrs.get("href", node.attrs.get("src")))
            if node.markup == "autolink" or label == address or not address:
                return label
            return f"{label} ( {address} )" if label else address  # Apart, so that it links.
        case "s":
            return f"~{_inline(node)}~"  # Unmarked, struck-out words would read as meant.
        case "em" | "strong":
            # 2*3*4, __init__ and https://a.example/_b_/ are not emphasis.
            words = _inline(node)
            literal = words.isascii() and (node.markup == "__" or _MID_WORD.search(before))
            return f"{node.markup}{words}{node.markup}" if literal else words
        case "inline":
            return _inline(node)
    return node.content
