"""People and groups that are not allowed. They cost no model call, and their words are not kept."""

import time

from msgspec.structs import replace

from bot import codes, commands
from bot.chat import Incoming
from bot.core import Core
from bot.locales import from_locale
from bot.records import OWNER, PENDING, Code, Event, Person
from bot.scene import Scene
from knowledge.chinese import has_han

KEPT_FOR = 2 * 86400  # Seconds for which a wordless row stays, so that a redelivery is dropped.


def screen(core: Core, said: Incoming) -> Incoming | None:
    """As much of an event as may be stored: all of it, what a hint needs, or nothing."""
    if core.people.may_reach(said.chat):
        return codes.conceal(core.db, said)
    if _follows_a_way_in(core, said):
        return said
    if said.kind != "message" or said.to != "me":
        return None
    if is_invitation(core, said):
        return said
    if said.chat.direct and (code := codes.alone(said.text)):
        return replace(said, text=code, locale=_language_so_far(core, said))
    is_hinted = core.db.mark(_hint_mark(said), "") == str(core.spending.today)
    return None if is_hinted else _wordless(said)


def is_invitation(core: Core, said: Incoming) -> bool:
    """Whether this is the owner, allowing a group."""
    account = core.people.sender(said)
    is_owner = core.people.is_allowed(account) and core.people.holder(account) == OWNER
    is_typed = said.kind == "message" and said.to == "me" and not said.forwarded
    return is_owner and is_typed and commands.name_in(said.text) == "invite"


def greet(scene: Scene, said: Incoming) -> Code | None:
    """The code that lets them in, if they sent one. Otherwise they may get a hint."""
    core = scene.core
    if said.kind != "message" or said.to != "me":
        return None
    if not (said.chat.direct and (guess := codes.code_in(said.text))):
        _hint(scene, _hint_mark(said), "stranger" if said.chat.direct else "new_group")
    elif not codes.may_guess(core.db, said.account):
        _hint(scene, f"hinted:guess:{said.account}", "too_many_guesses")
    elif code := codes.claim(core.db, guess, said.account):
        return code
    else:
        scene.tell("access.bad_code")
    return None


def unheard(core: Core, event: Event) -> Scene:
    """A scene in no space, which ends with its event blanked."""
    said = event.said
    scene = Scene(core, said.chat, passer_by(said), "", event)
    scene.on_store.append(lambda: core.db.events.update(event, text="", incoming=_wordless(said)))
    return scene


def passer_by(said: Incoming) -> Person:
    """Someone with no record and no rights."""
    return Person(id="", language=_language(said))


def _follows_a_way_in(core: Core, said: Incoming) -> bool:
    """In a backlog, a code, an /invite or a group's move may be waiting just ahead."""
    clause = f"{PENDING} AND text != '' AND (chat = ? OR (kind = 'moved' AND text = ?))"
    return bool(core.db.events.first(clause, said.chat.key, said.chat.id))


def _hint(scene: Scene, mark: str, name: str) -> None:
    """Once a day. The first of the day also clears away what earlier strangers left."""
    db, today = scene.core.db, str(scene.core.spending.today)
    if db.is_news("hinted", today):
        db.run("DELETE FROM marks WHERE id GLOB 'hinted:*'")
        old = "space = '' AND state != 'pending' AND at < ?", time.time() - KEPT_FOR
        db.run(
            f"DELETE FROM messages WHERE event IN (SELECT id FROM events WHERE {old[0]})", old[1]
        )
        db.events.delete(*old)
    if db.mark(mark, "") != today:
        scene.on_store.append(lambda: db.set_mark(mark, today))
        scene.tell(f"access.{name}")


def _hint_mark(said: Incoming) -> str:
    return f"hinted:{said.chat.platform}:{said.chat.id}"


def _language(said: Incoming) -> str:
    language = from_locale(said.locale)
    return "zh-Hant" if language == "en" and has_han(said.text) else language


def _language_so_far(core: Core, said: Incoming) -> str:
    """A code is in no language, but what they wrote before it was."""
    before = core.db.events.first("chat = ? AND kind = 'message' ORDER BY id DESC", said.chat.key)
    language = _language(said)
    return before.said.locale if language == "en" and before and before.incoming else language


def _wordless(said: Incoming) -> Incoming:
    return Incoming(
        key=said.key,
        chat=replace(said.chat, title=""),
        sender=said.sender,
        at=said.at,
        kind=said.kind,
        message_id=said.message_id,
        locale=_language(said),
        ticket=said.ticket,
    )
