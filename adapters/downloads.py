"""Reading a response without taking in more than is allowed."""

import aiohttp

from bot.chat import Problem


async def read_body(response: aiohttp.ClientResponse, limit: int) -> bytes:
    body = bytearray()
    async for chunk in response.content.iter_any():  # Decompressed, so a bomb is cut short.
        body += chunk
        check_size(max(len(body), response.content_length or 0), limit)
    return bytes(body)


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise too_large(limit)


def too_large(limit: int) -> Problem:
    return Problem("file.too_large", megabytes=f"{limit / 2**20:.3g}")
