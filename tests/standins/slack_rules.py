"""What Slack accepts in a request, and what it makes of it."""

import json
import os
import re
from functools import cache
from html import unescape
from pathlib import Path

KINDS = {"boolean": bool, "integer": int, "number": int, "array": list}
INLINE = {"text", "link", "user", "usergroup", "broadcast", "channel", "emoji"}
PING = re.compile(r"<[@!][^>]*>|@(?:channel|here|everyone)\b")
ADDRESS = re.compile(r"https?://\S+|\]\(\S+|\b[\w-]+\.(?:com|org|net|example|test)\b")


class Refusal(Exception):
    def __init__(self, error, **more):
        self.answer = {"ok": False, "error": error} | more


def require(condition, error):
    if not condition:
        raise Refusal(error)


def units(text):
    return len(text.encode("utf-16-le")) // 2


def nodes(tree):
    """Every object in a tree of blocks, in reading order."""
    if isinstance(tree, dict):
        yield tree
    for child in tree.values() if isinstance(tree, dict) else tree:
        if isinstance(child, (dict, list)):
            yield from nodes(child)


def check_blocks(blocks, most=50):
    require(len(blocks) <= most, "invalid_blocks")
    require(
        most > 50 or units(json.dumps(blocks, ensure_ascii=False)) < 13200, "msg_blocks_too_long"
    )
    for block in blocks:
        require(block["type"] in ("rich_text", "section", "actions", "input"), "invalid_blocks")
    require(all(map(_valid, nodes(blocks))), "invalid_blocks")


def _valid(node):
    inside = node.get("elements", ())
    kinds = {child["type"] for child in inside}
    match node.get("type"):
        case "rich_text":
            return kinds and all(kind.startswith("rich_text_") for kind in kinds)
        case "rich_text_list":
            styled = node["style"] in ("bullet", "ordered") and 0 <= node.get("indent", 0) <= 8
            return styled and kinds == {"rich_text_section"}
        case "rich_text_section" | "rich_text_quote" | "rich_text_preformatted":
            return kinds and kinds <= INLINE
        case "text":
            styles = node.get("style", {}).keys()
            return node["text"] and styles <= {"bold", "italic", "strike", "code"}
        case "link":
            return 0 < len(node["url"]) <= 3000
        case "plain_text" | "mrkdwn":
            return 0 < units(node["text"]) <= 3000
        case "actions":
            return 0 < len(inside) == len({button["action_id"] for button in inside}) <= 25
        case "button":
            named = len(node["text"]["text"]) <= 75 and len(node["action_id"]) <= 255
            return named and 0 < units(node.get("value", "-")) <= 2000
    return True


def effects(arguments, previews):
    """Whom a message would notify, and which addresses Slack would fetch to preview them."""
    parts = list(nodes(arguments.get("blocks", [])))
    marked_up = [node["text"] for node in parts if node.get("type") in ("mrkdwn", "markdown")]
    markup = "\n".join([arguments.get("text", ""), *marked_up])
    pings = [node for node in parts if node.get("type") in ("user", "usergroup", "broadcast")]
    links = [node["url"] for node in parts if node.get("type") == "link"]
    links += ADDRESS.findall(unescape(markup).replace("\\", ""))
    return pings + PING.findall(markup), links if previews else []


def shown(node):
    """Blocks as a person reads them."""
    if isinstance(node, list):
        return "\n".join(shown(child) for child in node if child["type"] != "actions")
    match node["type"]:
        case "rich_text":
            return shown(node["elements"])
        case "rich_text_list":
            marker = "•" if node["style"] == "bullet" else f"{node.get('offset', 0) + 1}."
            return f"{'  ' * node.get('indent', 0)}{marker} {shown(node['elements'])}"
        case "section":
            return node["text"]["text"]
    return node.get("text") or "".join(map(shown, node["elements"]))


@cache
def published(method):
    if folder := os.environ.get("HEEDFUL_SPECS"):
        return json.loads((Path(folder) / f"slack/{method}.json").read_text(encoding="utf-8"))
    return None


def departures(method, given):
    """How a request differs from the method's published arguments."""
    if not (spec := published(method)):
        return []
    faults = [f"{method}: {name} is unknown" for name in given.keys() - spec["args"].keys()]
    for name, argument in spec["args"].items():
        if name not in given:
            faults += [f"{method}: {name} is missing"] * bool(argument.get("required"))
        elif not isinstance(given[name], KINDS.get(str(argument.get("type")), object)):
            faults.append(f"{method}: {name} is not {argument['type']}")
    for group in spec.get("arg_groups", ()):
        if group["mutually_exclusive"] and len(given.keys() & group["args"]) > 1:
            faults.append(f"{method}: {group['args']} exclude one another")
    return faults
