"""The words of an HTML document, a line for each block."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

_UNSEEN = "script,style,noscript,template,svg,iframe,select,button,[hidden]"
_AROUND = (
    "nav,aside,dialog,:is(header,footer):not(main *,article *),"
    "[role=navigation],[role=banner],[role=contentinfo],[role=complementary],[role=dialog]"
)
_BLOCKS = "p,div,br,li,dt,dd,tr,pre,blockquote,section,article,figcaption,h1,h2,h3,h4,h5,h6"
_BREAK, _KEPT = "\u2029", "\u2028"  # A line end and a space that outlive the folding of blanks.


def main_text(html: str | bytes) -> tuple[str, str]:
    """A page's title, and its text without the menus around it."""
    page = LexborHTMLParser(html, encoding=True)
    title = " ".join("".join(node.text() for node in page.css("head > title")[:1]).split())
    _drop(page, f"{_UNSEEN},{_AROUND}")
    articles = page.css("article:not(article *)")
    main = page.css_first("main,[role=main]") or page.body
    if main and len(articles) == 1 and len(articles[0].text()) * 2 > len(main.text()):
        main = articles[0]
    return title, _lines(main)


def all_text(html: str) -> str:
    page = LexborHTMLParser(html)
    _drop(page, _UNSEEN)
    return _lines(page.body)


def _drop(page: LexborHTMLParser, selector: str) -> None:
    for node in page.css(f"body :is({selector})"):
        node.decompose(recursive=False)


def _lines(root: LexborNode | None) -> str:
    if root is None:
        return ""
    for code in root.css("pre"):
        code.replace_with(f"\n{code.text()}\n".replace("\n", _BREAK).replace(" ", _KEPT))
    for node in root.css(f"{_BLOCKS},td,th"):
        gap = " " if node.tag in ("td", "th") else _BREAK
        node.insert_before(gap)
        node.insert_after(gap)
    lines = (re.sub(rf"[^\S{_KEPT}]+", " ", line).strip(" ") for line in root.text().split(_BREAK))
    return "\n".join(line.replace(_KEPT, " ") for line in lines if line.strip())
