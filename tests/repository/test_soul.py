import pytest

from knowledge.edits import Blocked, Edit, inverse
from knowledge.rules import Rule
from knowledge.soul import SOUL

PERSONA = "# Me\r\nBe warm. <!-- checked 2026 -->\r\n"


@pytest.fixture
def rule(owner):
    owner.save(SOUL, PERSONA)
    owner.settle()
    return owner.add(Rule.new(owner.name, "Be brief.", status="graduated"))


def change(owner, file, old, new):
    owner.save(file, owner.text(file).replace(old, new))
    owner.settle()
    assert owner.git("status", "--porcelain") == ""
    assert owner.repository.is_settled(owner.space)


def test_graduating_lists_a_rule_in_the_same_commit_and_undo_unlists_it(owner, rule):
    other = owner.add(Rule.new(owner.name, "Be kind."))
    edits = [Edit(other, other.but(status="graduated"))]
    commit = owner.apply(*edits)
    assert len(owner.git("show", "--name-only", "--format=", commit).splitlines()) == 2
    assert "- Be kind. <!--" in owner.text(SOUL)
    assert owner.space.soul == "# Me\nBe warm. <!-- checked 2026 -->"
    owner.apply(*inverse(edits))
    owner.settle()
    assert owner.text(SOUL).startswith(PERSONA)
    assert "Be kind." not in owner.text(SOUL)
    assert owner.space.rules == [rule, other]


def test_a_deleted_line_retires_its_rule_even_if_a_change_comes_first(owner, rule):
    owner.save(SOUL, PERSONA)
    other = Rule.new(owner.name, "Be kind.", status="graduated")
    owner.apply(Edit(rule, rule.on("held", owner.today)), Edit(None, other))
    owner.settle()
    assert [r.status for r in owner.space.rules] == ["graduated", "archived"]
    assert "Be brief." not in owner.text(SOUL)


@pytest.mark.parametrize("in_soul", [True, False])
def test_new_wording_on_either_side_reaches_the_other(owner, rule, in_soul):
    change(owner, SOUL if in_soul else rule.file, "Be brief.", "Be terse.")
    change(owner, rule.file if in_soul else SOUL, "Be terse.", "Be curt.")
    assert [(r.text, r.status) for r in owner.space.rules] == [("Be curt.", "graduated")]
    assert owner.text(SOUL).count("- Be curt.") == 1


def test_a_status_changed_by_hand_is_followed(owner, rule):
    change(owner, rule.file, "status: graduated", "status: active")
    assert "Be brief." not in owner.text(SOUL)
    owner.save(rule.file, owner.text(rule.file).replace("active", "Graduated"))
    [rule] = owner.space.rules
    owner.apply(Edit(rule, rule.on("held", owner.today)))
    owner.settle()
    assert "Be brief." in owner.text(SOUL)
    assert owner.space.rules[0].graduated == owner.today


@pytest.mark.parametrize(("old", "new"), [("- Be", "* Be"), ("Graduated rules", "畢業規則")])
def test_a_restyled_section_changes_nothing(owner, rule, old, new):
    change(owner, SOUL, old, new)
    assert owner.space.rules == [rule]
    assert owner.text(SOUL).count("Be brief.") == 1


def test_an_emptied_soul_retires_nothing(owner, rule):
    owner.save(SOUL, "")
    owner.add(Rule.new(owner.name, "Be kind.", status="graduated"))
    owner.settle()
    assert [r.status for r in owner.space.rules] == ["graduated", "graduated"]


def test_an_unreadable_file_on_either_side_loses_nothing(owner, rule):
    change(owner, rule.file, "status: graduated", "status: ???")
    assert "Be brief." in owner.text(SOUL)
    change(owner, rule.file, "???", "graduated")
    owner.save(SOUL, "溫暖".encode("big5"))
    owner.settle()
    with pytest.raises(Blocked):
        owner.add(Rule.new(owner.name, "Be kind.", status="graduated"))
    assert owner.space.rules == [rule]
