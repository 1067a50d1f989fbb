from datetime import UTC, datetime, timedelta
from email.message import EmailMessage
from uuid import uuid4

import pytest
from imap_tools import MailBoxUnencrypted

from adapters.sources import mail
from tests.standins.dovecot import PASSWORD, PROGRAM, dovecot
from tests.standins.outside import open_world, refused

pytestmark = pytest.mark.skipif(not PROGRAM, reason="Dovecot is not installed")


@pytest.fixture(scope="module")
def server():
    with dovecot() as server:
        yield server


@pytest.fixture
def box(server):
    with MailBoxUnencrypted("127.0.0.1", server.plain) as box:
        box.user = f"{uuid4().hex}@example.com"
        yield box.login(box.user, PASSWORD)


@pytest.fixture
async def world(tmp_path, server, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(server.certificate))
    async with open_world(tmp_path, mail_password=PASSWORD) as world:
        yield world


def deliver(box, subject, *, folder="INBOX", days_ago=0, attachment=b""):
    message = EmailMessage()
    message["Subject"], message["From"] = subject, "小美 <mei@example.com>"
    message.set_content("<style>p{}</style><p>報價如下</p>", subtype="html", charset="big5")
    if attachment:
        message.add_attachment(attachment, "application", "zip", filename="big.zip")
    box.append(message.as_bytes(), folder, datetime.now(UTC) - timedelta(days_ago))


def subjects(polled):
    return [item.title for item in polled.items]


async def test_recent_then_new_mail_is_read_and_stays_unread(world, server, box, monkeypatch):
    address = f"imaps://{box.user}@127.0.0.1:{server.secure}"
    deliver(box, "Old", days_ago=30)
    deliver(box, "報價", attachment=bytes(1 << 20))
    first = await world.poll(address, {}, "UTC")
    assert subjects(first) == ["報價"]
    assert first.items[0].text == "From: 小美 <mei@example.com>\n\n報價如下"
    assert not (await world.poll(address, first.cursor, "UTC")).changed
    monkeypatch.setattr(mail, "LETTERS", 2)
    for subject in "ABC":
        deliver(box, subject)
    second = await world.poll(address, first.cursor, "UTC")
    third = await world.poll(address, second.cursor, "UTC")
    assert (subjects(second), subjects(third)) == (["A", "B"], ["C"])
    assert len(box.uids("UNSEEN")) == 5


async def test_a_renumbered_folder_over_starttls(world, server, box):
    address = f"imap://{box.user}@127.0.0.1:{server.plain}/客戶 信件"
    with refused("outside.no_folder", name="客戶 信件"):
        await world.poll(address, {}, "UTC")
    box.folder.create("客戶 信件")
    empty = await world.poll(address, {}, "UTC")
    deliver(box, "Before", folder="客戶 信件")
    first = await world.poll(address, empty.cursor, "UTC")
    box.folder.delete("客戶 信件")
    box.folder.create("客戶 信件")
    deliver(box, "After", folder="客戶 信件")
    second = await world.poll(address, first.cursor, "UTC")
    assert (subjects(empty), subjects(first), subjects(second)) == ([], ["Before"], ["After"])


async def test_the_password_needs_a_verified_connection_or_an_allowed_host(tmp_path, server):
    with dovecot(ssl="no") as bare:
        plain = f"imap://sam@127.0.0.1:{bare.plain}"
        untrusted = [
            f"imaps://sam@127.0.0.1:{server.secure}",
            f"imap://sam@127.0.0.1:{server.plain}",
        ]
        async with open_world(tmp_path, mail_password=PASSWORD) as world:
            for address in (plain, *untrusted):
                with refused("outside.mail_insecure"):
                    await world.poll(address, {}, "UTC")
        async with open_world(
            tmp_path, mail_password=PASSWORD, private_hosts=("127.0.0.1",)
        ) as world:
            assert (await world.poll(plain, {}, "UTC")).kind == "mail"


async def test_mistakes_are_named(world, tmp_path, server):
    host = f"127.0.0.1:{server.secure}"
    for address in (f"imaps://{host}", f"imaps://sam:pw@{host}", f"imaps://a%0D%0Ab@{host}"):
        with refused("outside.mail_address"):
            await world.poll(address, {}, "UTC")
    for password, key in (("", "outside.mail_password"), ("wrong", "outside.mail_login")):
        async with open_world(tmp_path, mail_password=password) as other:
            with refused(key):
                await other.poll(f"imaps://sam@{host}", {}, "UTC")
