"""A record's shape as the plain JSON Schema that structured output and tools accept."""

from functools import cache
from typing import Any

import msgspec

_KEPT = ("type", "enum", "description", "required")


def schema(shape: type) -> dict[str, Any]:
    return _schema(shape)


@cache
def _schema(shape: type) -> dict[str, Any]:
    (root,), parts = msgspec.json.schema_components([shape], ref_template="{name}")

    def plain(node: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in node:
            node = parts[node["$ref"]] | {"description": node.get("description")}
        kept = {key: node[key] for key in _KEPT if node.get(key)}
        if "enum" in node:
            kept["type"] = "string"
        if "items" in node:
            kept["items"] = plain(node["items"])
        if "properties" in node:
            kept["properties"] = {name: plain(part) for name, part in node["properties"].items()}
            kept["additionalProperties"] = False
        return kept

    return plain(root)
