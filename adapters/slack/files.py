"""Files in and out."""

import aiohttp
from yarl import URL

from adapters.downloads import check_size, read_body
from adapters.slack.client import Client, Failure, failures
from bot.chat import Attachment, Problem

DOWNLOAD_TIMEOUT = aiohttp.ClientTimeout(total=300, sock_connect=10, sock_read=20)
REDIRECTS = 3
_FILE_HOSTS = ("files.slack.com", "files-origin.slack.com", "files.slack-gov.com")


async def download(client: Client, attachment: Attachment, limit: int) -> bytes:
    check_size(attachment.size, limit)
    try:
        file = (await client.files_info(file=attachment.ref))["file"]
        with failures():
            async with await _open(client, file.get("url_private", "")) as response:
                # Without the right to read a file, Slack answers 200 with its sign-in page.
                sign_in = response.content_type == "text/html" and file.get("filetype") != "html"
                if response.status != 200 or sign_in:
                    raise Problem("file.unavailable")
                return await read_body(response, limit)
    except Failure, ValueError:
        raise Problem("file.unavailable") from None


async def upload(client: Client, channel: str, thread: str, name: str, text: str) -> str:
    data = text.encode(errors="replace")
    try:
        place = await client.files_getUploadURLExternal(filename=name, length=len(data))
        with failures():
            async with client.http().post(place["upload_url"], data=data) as response:
                response.raise_for_status()
    except Failure as failure:  # Nobody sees a file before the last step, so there is no doubt yet.
        raise Failure("held", failure.why) if failure.status == "uncertain" else failure from None
    file = {"id": place["file_id"], "title": name}
    await client.files_completeUploadExternal(
        files=[file], channel_id=channel, thread_ts=thread or None
    )
    return str(file["id"])


def may_see_token(url: URL, api: URL) -> bool:
    """A file's address can be anyone's: an app may share a "remote file" that lives anywhere."""
    slacks = url.scheme == "https" and url.port == 443 and url.host in _FILE_HOSTS
    return slacks or (url.scheme, url.host, url.port) == (api.scheme, api.host, api.port)


async def _open(client: Client, address: str) -> aiohttp.ClientResponse:
    url, headers = URL(address), {"Authorization": f"Bearer {client.token}"}
    for _ in range(1 + REDIRECTS):
        if not may_see_token(url, URL(client.base_url)):
            break
        response = await client.http().get(
            url, headers=headers, allow_redirects=False, timeout=DOWNLOAD_TIMEOUT
        )
        if "Location" not in response.headers:
            return response
        response.release()
        url = url.join(URL(response.headers["Location"]))
    raise Problem("file.unavailable")
