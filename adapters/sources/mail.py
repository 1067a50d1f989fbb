"""New mail in an IMAP folder, which is opened read-only so that the mail stays unread."""

import asyncio
import logging
import ssl
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from imaplib import IMAP4

import imap_tools
from imap_tools import errors
from yarl import URL

from adapters.sources.formats import letter
from adapters.sources.worker import isolated
from bot.chat import Problem
from bot.outside import Polled
from bot.settings import Settings

LETTERS, RECENT_DAYS, BYTES, SECONDS = 50, 3, 512 << 10, 60
log = logging.getLogger(__name__)


async def poll(address: str, cursor: Mapping[str, str], settings: Settings) -> Polled:
    url = _mail_address(address)
    if not settings.mail_password:
        raise Problem("outside.mail_password")
    folder = url.path.strip("/") or "INBOX"
    try:
        async with asyncio.timeout(SECONDS):
            letters, moved = await asyncio.to_thread(_collect, url, folder, cursor, settings)
    except errors.MailboxLoginError:
        raise Problem("outside.mail_login", host=url.host) from None
    except errors.MailboxFolderSelectError:
        raise Problem("outside.no_folder", name=folder) from None
    except ssl.SSLError:
        raise Problem("outside.mail_insecure", host=url.host) from None
    except OSError, ValueError, IMAP4.error, errors.ImapToolsError:
        raise Problem("outside.unreachable", host=url.host) from None
    items = []
    for raw in letters:
        try:
            items.append(await isolated(letter, raw))
        except Problem:  # It must not block the mail behind it.
            log.warning("A mail in %s could not be read and was skipped", folder)
    return Polled("mail", f"{url.user}/{folder}", items, moved, changed=bool(items))


def _mail_address(address: str) -> URL:
    with suppress(ValueError):
        url = URL(address)
        if url.host and url.user and url.user.isprintable() and not url.password:
            return url
    raise Problem("outside.mail_address")


def _connect(url: URL, private_hosts: tuple[str, ...]) -> imap_tools.BaseMailBox:
    host, wait = str(url.host), SECONDS / 3
    verified = ssl.create_default_context()  # imaplib's own default trusts any certificate.
    if url.scheme == "imaps":
        return imap_tools.MailBox(host, url.port or 993, wait, ssl_context=verified)
    port = url.port or 143
    if {host, f"{host}:{port}"} & set(map(str.lower, private_hosts)):
        return imap_tools.MailBoxUnencrypted(host, port, wait)
    try:
        return imap_tools.MailBoxStartTls(host, port, wait, verified)
    except IMAP4.error:
        raise Problem("outside.mail_insecure", host=host) from None


def _collect(
    url: URL, folder: str, cursor: Mapping[str, str], settings: Settings
) -> tuple[list[bytes], dict[str, str]]:
    with _connect(url, settings.private_hosts) as box:
        box.login(str(url.user), settings.mail_password, initial_folder=None)
        box.folder.set(folder, readonly=True)
        validity = str(box.client.response("UIDVALIDITY")[1][0])
        if cursor.get("validity") == validity and (last := int(cursor["last"])):
            # "n:*" matches the newest mail even when its number is below n.
            uids = [uid for uid in _search(box, f"UID {last + 1}:*") if uid > last][:LETTERS]
        else:  # First sight, or the server has renumbered the folder.
            since = datetime.now(UTC).date() - timedelta(RECENT_DAYS)
            last = max(_search(box, "UID *"), default=0)
            uids = _search(box, str(imap_tools.AND(date_gte=since)))[-LETTERS:]
        replies = [box.client.uid("FETCH", str(uid), f"(BODY.PEEK[]<0.{BYTES}>)") for uid in uids]
    if any(status != "OK" for status, _ in replies):
        raise Problem("outside.unreachable", host=url.host)
    letters = [part[1] for _, parts in replies for part in parts if isinstance(part, tuple)]
    return letters, {"validity": validity, "last": str(max([last, *uids]))}


def _search(box: imap_tools.BaseMailBox, criteria: str) -> list[int]:
    return sorted(map(int, box.uids(criteria, charset=None)))
