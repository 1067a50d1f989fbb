from docs.reference import PAGE, updated


def test_the_command_reference_is_current():
    page = PAGE.read_text(encoding="utf-8")
    assert page == updated(page), "Run: python -m docs.reference"
    assert "`/redo`" in page and "`heedful sense add ADDRESS`" in page
