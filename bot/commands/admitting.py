"""Commands about who may use Heedful."""

from collections.abc import Iterator
from functools import partial

from bot import codes
from bot.chat import Outgoing, Problem
from bot.memory import merging
from bot.people import EVERYONE, TERMINAL, first_id
from bot.records import OWNER, Account, Group
from bot.scene import Scene
from knowledge.secrets import HIDDEN

_ALL, _NONE = ("all", "全部"), ("none", "無", "无")


async def invite(scene: Scene, _: str) -> None:
    """In a direct chat, a code for a new person. In a group, it allows that group."""
    _require_owner(scene)
    if scene.chat.direct:
        _give_code(scene, "access.invitation", "")
        return
    group = scene.core.people.group(scene.chat)
    scene.core.db.groups.add(group)
    scene.core.db.groups.update(group, granted=True, title=scene.chat.title or group.title)
    scene.tell("access.group_allowed")


async def link(scene: Scene, argument: str) -> None:
    """Alone it gives a code. With a code, it joins this account to the one that got it."""
    if argument == HIDDEN:
        raise Problem("access.already_in")
    if argument:
        await _redeem(scene, codes.code_in(argument))
    elif scene.chat.direct:
        _give_code(scene, "access.link", scene.person.id)
    else:
        raise Problem("access.in_private")


async def people(scene: Scene, _: str) -> None:
    _require_owner(scene)
    lines = _allowed(scene) if scene.chat.direct else _members(scene)
    scene.said.append(Outgoing("\n".join(lines)))


async def revoke(scene: Scene, id: str) -> None:
    """What they taught is kept. Only their way in is closed."""
    _require_owner(scene)
    core, here = scene.core, f"{scene.chat.platform}:{scene.chat.id}"
    id = id or ("" if scene.chat.direct else here)
    if id in core.people.configured:
        raise Problem("access.in_settings", id=id)
    if not (row := core.db.accounts.get(id) or core.db.groups.get(id)):
        raise Problem("access.unknown")
    scene.on_store.append(partial(_close_door, scene, row))
    scene.tell("access.revoked", id=id)
    if id == here:
        scene.space = ""  # A revoked chat gets nothing that belongs to a space.


async def steward(scene: Scene, argument: str) -> None:
    """In a group: "all", "none", or a member, by id or quote. Naming one again removes them."""
    group = _owners_group(scene)
    if argument.lower() in (*_ALL, *_NONE):
        stewards = {EVERYONE} if argument.lower() in _ALL else set()
    else:
        stewards = set(group.stewards) ^ {_member_named(scene, group, argument)}
    _update(scene, group, stewards=tuple(sorted(stewards)))
    ids = (OWNER, *sorted(stewards - {EVERYONE, OWNER}))
    names = ", ".join(scene.core.people.get(id).name or id for id in ids)
    scene.tell("access.all_stewards" if EVERYONE in stewards else "access.stewards", names=names)


async def listen(scene: Scene, _: str) -> None:
    group = _owners_group(scene)
    _update(scene, group, listening=not group.listening)
    scene.tell("access.answering" if group.listening else "access.listening")


def _give_code(scene: Scene, key: str, person: str) -> None:
    text = scene.text(key, code=codes.issue(scene.core.db, person), hours=codes.HOURS)
    scene.said.append(Outgoing(text, secret=True))


async def _redeem(scene: Scene, guess: str) -> None:
    assert scene.event
    db, account = scene.core.db, scene.event.said.account
    scene.on_store.append(partial(db.events.update, scene.event, text="/link"))
    if not codes.may_guess(db, account):
        raise Problem("access.too_many_guesses")
    if not (code := codes.claim(db, guess, account)):
        raise Problem("access.bad_code")
    scene.on_store.append(partial(db.codes.delete, "id = ?", code.id))
    if not scene.chat.direct:
        raise Problem("access.code_seen")
    if not code.person:
        raise Problem("access.bad_code")
    if code.person != scene.person.id:
        if scene.person.id == OWNER:
            raise Problem("access.link_other_way")
        await merging.merge(scene, code.person)
    scene.tell("access.linked")


def _allowed(scene: Scene) -> Iterator[str]:
    db, people = scene.core.db, scene.core.people
    for account in db.accounts.where("id != ?", TERMINAL):
        if people.is_allowed(account):
            person = people.get(people.holder(account))
            yield scene.text("access.account", name=person.name or person.id, id=account.id)
    # A group that has moved has two ids, of which the later is in use.
    for group in {g.space: g for g in db.groups.where() if people.is_allowed(g)}.values():
        yield scene.text("access.group", name=group.title, id=group.id)
    yield scene.text("access.how_to_revoke")


def _members(scene: Scene) -> Iterator[str]:
    people = scene.core.people
    for id in people.group(scene.chat).members:
        role = scene.text("access.steward") if people.is_steward(id, scene.space) else ""
        yield scene.text("access.member", name=people.get(id).name, id=id, role=role)
    yield scene.text("access.how_to_name")


def _close_door(scene: Scene, row: Account | Group) -> None:
    db = scene.core.db
    if isinstance(row, Group):
        db.run("UPDATE groups SET granted = 0 WHERE space = ?", row.space)
    else:
        db.codes.delete("person = ?", row.person)
        db.accounts.update(row, granted=False, person=first_id(row.id))


def _member_named(scene: Scene, group: Group, argument: str) -> str:
    """By a quote, a Slack mention, or an id that is theirs or their platform's."""
    core, platform = scene.core, scene.chat.platform
    quoted = core.outbox.find(scene.chat, scene.event.said.quoted_id) if scene.event else None
    holder = core.people.holder(core.people.account(f"{platform}:{argument.removeprefix('@')}"))
    if argument in group.members:
        return argument
    if holder in group.members or (platform == "slack" and argument.startswith(("@U", "@W"))):
        return holder
    if quoted and quoted.person and not argument:
        return quoted.person
    raise Problem("access.how_to_name")


def _update(scene: Scene, group: Group, **values: object) -> None:
    """With the event's end, so that a switch is not flipped back after a kill."""
    scene.on_store.append(partial(scene.core.db.groups.update, group, **values))


def _owners_group(scene: Scene) -> Group:
    _require_owner(scene)
    if scene.chat.direct:
        raise Problem("access.in_group")
    return scene.core.people.group(scene.chat)


def _require_owner(scene: Scene) -> None:
    if scene.person.id != OWNER:
        raise Problem("access.owner_only")
