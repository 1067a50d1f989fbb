"""Commands about who may use Heedful."""

from bot import codes
from bot.chat import Outgoing, Problem
from bot.memory import merging
from bot.people import EVERYONE, TERMINAL, first_id
from bot.records import OWNER
from bot.scene import Scene


async def invite(scene: Scene, _: str) -> None:
    """In a direct chat, a code for a new person. In a group, it allows that group."""
    _require_owner(scene)
    if scene.chat.direct:
        scene.tell("access.invitation", code=codes.issue(scene.core.db, ""), hours=codes.HOURS)
        return
    group = scene.core.people.group(scene.chat)
    scene.core.db.groups.add(group)
    scene.core.db.groups.update(group, granted=True, title=scene.chat.title or group.title)
    scene.tell("access.group_allowed")


async def link(scene: Scene, argument: str) -> None:
    """Alone it gives a code. With a code, it joins this account to the one that got it."""
    db = scene.core.db
    if not scene.chat.direct:
        raise Problem("access.in_private")
    if not argument:
        scene.tell("access.link", code=codes.issue(db, scene.person.id), hours=codes.HOURS)
        return
    account = f"{scene.chat.platform}:{scene.chat.id}"
    if not codes.may_guess(db, account):
        raise Problem("access.too_many_guesses")
    code = codes.look_up(db, codes.code_in(argument), account)
    if not (code and code.person):
        raise Problem("access.bad_code")
    if code.person != scene.person.id:
        if scene.person.id == OWNER:
            raise Problem("access.link_other_way")
        await merging.merge(scene, code.person)
    db.codes.delete("id = ?", code.id)
    scene.tell("access.linked")


async def people(scene: Scene, _: str) -> None:
    _require_owner(scene)
    core = scene.core
    if not scene.chat.direct:
        group = core.people.group(scene.chat)
        lines = [
            scene.text(
                "access.member",
                name=core.people.get(id).name,
                id=id,
                role=scene.text("access.steward")
                if scene.core.people.is_steward(id, group.space)
                else "",
            )
            for id in group.members
        ]
    else:
        accounts = {
            a.id: core.people.holder(a)
            for a in core.db.accounts.where()
            if core.people.is_allowed(a) and a.id != TERMINAL
        }
        lines = [
            scene.text("access.account", name=core.people.get(person).name or person, id=id)
            for id, person in accounts.items()
        ]
        lines += [
            scene.text("access.group", name=g.title, id=g.id)
            for g in core.db.groups.where()
            if core.people.is_allowed(g)
        ]
    scene.said.append(
        Outgoing(
            "\n".join(
                [
                    *lines,
                    scene.text(
                        "access.how_to_revoke" if scene.chat.direct else "access.how_to_name"
                    ),
                ]
            )
        )
    )


async def revoke(scene: Scene, id: str) -> None:
    """What they taught is kept. Only their way in is closed."""
    _require_owner(scene)
    db, id = (
        scene.core.db,
        id or ("" if scene.chat.direct else scene.core.people.group(scene.chat).id),
    )
    if id in scene.core.people.configured:
        raise Problem("access.in_settings", id=id)
    if account := db.accounts.get(id):
        db.codes.delete("person = ?", account.person)
        db.accounts.update(account, granted=False, person=first_id(id))
    elif group := db.groups.get(id):
        db.groups.update(group, granted=False)
    else:
        raise Problem("access.unknown")
    scene.tell("access.revoked", id=id)


async def steward(scene: Scene, argument: str) -> None:
    """In a group: "all", "none", or a member, by id or quote. Naming one again removes them."""
    _require_owner(scene)
    if scene.chat.direct or not scene.event:
        raise Problem("access.in_group")
    core, group = scene.core, scene.core.people.group(scene.chat)
    quoted = core.outbox.find(scene.chat, scene.event.said.quoted_id)
    account = core.people.account(f"{scene.chat.platform}:{argument.removeprefix('@')}")
    named = (
        quoted.person
        if quoted
        else argument
        if argument in group.members
        else core.people.holder(account)
    )
    if argument.lower() in ("all", "全部", "none", "無", "无"):
        stewards = {EVERYONE} if argument.lower() in ("all", "全部") else set()
    elif named and (quoted or named in group.members or argument.startswith("@U")):
        stewards = set(group.stewards) ^ {named}
    else:
        raise Problem("access.how_to_name")
    core.db.groups.update(group, stewards=tuple(sorted(stewards)))
    names = ", ".join(
        core.people.get(id).name or id for id in (OWNER, *sorted(stewards - {EVERYONE, OWNER}))
    )
    scene.tell("access.all_stewards" if EVERYONE in stewards else "access.stewards", names=names)


async def listen(scene: Scene, _: str) -> None:
    _require_owner(scene)
    if scene.chat.direct:
        raise Problem("access.in_group")
    group = scene.core.people.group(scene.chat)
    scene.core.db.groups.update(group, listening=not group.listening)
    scene.tell("access.listening" if group.listening else "access.answering")


def _require_owner(scene: Scene) -> None:
    if scene.person.id != OWNER:
        raise Problem("access.owner_only")
