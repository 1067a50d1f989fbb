"""A real MCP server, on stdio. `shelf` only reads; `shelve` writes."""

import os

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

server = MCPServer("library")
books = []


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def shelf() -> dict:
    """List the books, with this server's process id and the names in its environment."""
    return {"books": books, "pid": os.getpid(), "environment": sorted(os.environ)}


@server.tool()
def shelve(title: str) -> str:
    """Put a book on the shelf."""
    if title in books:
        raise ToolError("already shelved")
    books.append(title)
    return f"Shelved {title}"


if __name__ == "__main__":
    server.run()
