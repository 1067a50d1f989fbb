import pytest

from bot.claims import claims

CLAIMED = {
    "saved": [
        "I've saved that.",
        "Got it, I’ll remember that.",
        "**Saved** ✅",
        "I've saved it, let me know if you need more.",
        "I have added this to my memory.",
        "已經幫你記下來了。",
        "好的，我记住了",
        "Okay, remembered.",
        "I've got that saved.",
        "Got it, that's been added to your notes.",
        "幫你存起來了",
        "已加入待辦清單",
    ],
    "scheduled": [
        "I'll remind you at 9.",
        "Done — reminder set for 9am.",
        "I have scheduled the meeting.",
        "我會在明天九點提醒你",
        "已设置提醒",
        "好的，明天八點提醒你",
    ],
    "sent": [
        "I've sent the email.",
        "Your message has been sent.",
        "郵件已寄出",
        "已经帮你发给他了",
    ],
}


@pytest.mark.parametrize(("claim", "reply"), [(c, r) for c in CLAIMED for r in CLAIMED[c]])
def test_a_claim_is_noticed(claim, reply):
    assert claims(reply) == {claim}


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "I can't send email.",
        "I haven't saved it.",
        "Shall I save that?",
        "Once I've sent it you will know.",
        "I'll remind you if you like.",
        "You saved 20%.",
        "I saved the best for last.",
        'You could write "I have sent the invoice."',
        "```\nprint('I have saved it')\n```",
        "我還沒寄出",
        "他已經寄出了",
        "需要我幫你設定提醒嗎？",
        "如果已經寄出，就等回覆。",
    ],
)
def test_offers_denials_and_quotations_claim_nothing(reply):
    assert claims(reply) == set()


def test_several_claims_in_one_reply():
    assert claims("I've saved that.\nI'll remind you at nine.") == {"saved", "scheduled"}
