"""Results are tied to drafts, and test the rules that those were written under."""

from io import BytesIO

import pytest
from PIL import Image

from tests.standins.claude import use
from tests.standins.sensed import stored

RULE = "Open with a question."


def reported(piece="", **metrics):
    figures = [{"name": name, "value": value} for name, value in metrics.items()]
    return use("record_result", piece=piece, metrics=figures)


async def draft(home, *titles, text="Flour, water and salt."):
    home.model.replies("".join(f'<draft title="{title}">{text}</draft>' for title in titles))
    return await home.owner.says("Write a post")


async def export(home, likes):
    rows = "".join(f"{title},{count}\n" for title, count in likes.items())
    data = f"Title,Likes\n{rows}".encode()
    return await home.owner.attaches("posts.csv", data, "text/csv", caption="/results")


async def five_without_and_five_with(home, space):
    await draft(home, *(f"Old {n}" for n in range(5)))
    home.write(f"{space}/rules/question.md", RULE)
    await draft(home, *(f"New {n}" for n in range(5)))


def likes(without, given):
    return {f"{age} {n}": count for age, side in (("Old", without), ("New", given))
            for n, count in enumerate(side)}  # fmt: skip


async def test_that_post_is_the_latest_draft_with_the_rules_it_had(home):
    await draft(home, "Rye")
    home.write("people/owner/rules/question.md", RULE)
    await draft(home, "Sourdough")
    home.write("people/owner/rules/later.md", "End with a joke.")
    home.model.replies(reported(likes=2077), "")
    assert "my draft: Sourdough: likes 2,077" in await home.owner.says("That post got 2,077 likes")
    heard = await home.owner.says("/results")
    assert f"“{RULE}”, likes: 2,077 (n=1) / – (n=0). Too few to tell." in heard
    assert "joke" not in heard

    home.model.replies(reported("sourdough", likes=3000, saves=5), "")
    assert "likes 3,000, saves 5" in await home.owner.says("Sourdough is at 3,000, and 5 saves")
    assert len(stored(home, "result")) == 1
    assert "removed" in await home.owner.taps("Remove") and not stored(home, "result")


async def test_a_quoted_or_described_draft_is_found_in_chinese(home):
    [first] = await draft(home, "冬天養酸種的三個秘訣")
    await draft(home, "裸麥麵包入門")
    home.model.replies(reported(likes=80), "", reported("酸種秘訣", saves=9), "")
    assert "三個秘訣: likes 80" in await home.owner.says("這篇有 80 個讚", quote=first.id)
    assert "已記在我寫的草稿上：冬天" in await home.owner.says("酸種那篇有 9 個收藏")
    home.model.replies(reported("京都旅行心得", likes=5), "")
    assert "對不上" in await home.owner.says("京都那篇有 5 個讚")


@pytest.mark.parametrize(
    "call",
    [reported(likes=1), reported("Rye", likes="nan"), reported("Rye"), reported("Rye", a="")],
)
async def test_an_unclear_report_records_nothing(home, call):
    await draft(home, "Rye", "Oats")
    home.model.replies(call, "Which one?")
    assert (await home.owner.says("It got 1 like")).text == "Which one?"
    assert not stored(home, "result")


async def test_a_screenshot_is_a_result_or_an_observation(home):
    Image.new("RGB", (64, 64)).save(picture := BytesIO(), "JPEG")
    shot = ("shot.jpg", picture.getvalue(), "image/jpeg")
    await draft(home, "Rye")
    home.model.replies(reported("Rye", views=900), "")
    assert "my draft: Rye: views 900" in await home.owner.attaches(*shot)
    note = use("save_note", title="Hot list", text="Numbers lead.", quote="today's hot list")
    home.model.replies(note, "")
    await home.owner.attaches(*shot, caption="Keep today's hot list")
    assert home.space().note("Hot list").grade == "C" and not home.rules()


async def test_a_member_cannot_report_for_the_group(home):
    home.model.replies(reported("Rye", likes=1), "No.")
    await home.person(2).in_group().says("Rye got 1 like")
    assert not stored(home, "result")


@pytest.mark.parametrize("space", ["people/owner", "shared"])
async def test_comparisons_say_how_sure_they_are_and_a_useless_rule_comes_up(home, space):
    await five_without_and_five_with(home, space)
    heard = await export(home, likes([1, 2, 3, 4, 5], [10, 20, 30, 40, 50]))
    assert "Matched to drafts I wrote: 10" in heard and "30 (n=5) / 3 (n=5). Better" in heard
    assert "could be chance" in await export(home, likes([1, 3, 5, 7, 9], [2, 4, 6, 8, 9000]))
    assert "(n=5)" not in await home.owner.says("/review")

    assert "No better" in await export(home, likes([5, 6, 7, 8, 9], [1, 2, 3, 4, 5]))
    assert "3 (n=5) / 7 (n=5)" in await home.owner.says("/review") and home.rules(space)
    assert "No results" in await home.person(2).says("/results")
    await home.owner.taps("Approve")
    assert not home.rules(space)


async def test_other_peoples_pieces_and_other_topics_are_no_comparison(home):
    await home.owner.says("/topic Blog")
    await draft(home, *(f"Old {n}" for n in range(5)))
    await home.owner.says("/topic Shop")
    home.write("people/owner/rules/question.md", RULE)
    await draft(home, *(f"New {n}" for n in range(5)))
    by_hand = {f"Flour {n}": 900 for n in range(5)} | {"Flour": 900, "New": 900}
    heard = await export(home, likes([900] * 5, [1] * 5) | by_hand)
    assert "recorded: 17. Matched to drafts I wrote: 10" in heard and "(n=0). Too few" in heard


async def test_an_export_may_name_a_post_by_its_opening_but_not_predate_it(home):
    home.model.replies("<draft>Winter is the best season for slow bread, and here is why.</draft>")
    await home.owner.says("Write a post")
    for day, tied in (("2027-03-01", 0), ("2027-03-02", 1)):
        data = f"Post text;Date;Likes\nWinter is the best season for slow…;{day};7\n".encode()
        heard = await home.owner.attaches("x.csv", data, "text/csv", caption="/results")
        assert f"drafts I wrote: {tied}" in heard


async def test_the_file_may_come_before_the_command(anywhere):
    await anywhere.owner.attaches("posts.csv", b"Title,Likes\nRye,7\n", "text/csv")
    assert "Results recorded: 1" in await anywhere.owner.says("/results")
    assert "Results recorded" not in await anywhere.owner.says("/results")


async def test_a_bad_export_names_its_row_and_records_nothing(home):
    assert "Row 3" in await export(home, {"Rye": 7, "Oats": "lots"})
    assert not stored(home, "result")
