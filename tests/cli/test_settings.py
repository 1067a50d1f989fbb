import re
from pathlib import Path

import pytest

from bot.settings import NAMES, Settings, load_settings, save_setting, variable

ENV = "# Mine\nHEEDFUL_OWNER=telegram:1,slack:U2\nHEEDFUL_DAILY_BUDGET=2.5\n"
CONFIG = 'version = 1\nowner = ["telegram:1", "slack:U2"]\ndaily_budget = 2.5\n'


def write(heedful, name, text):
    heedful.home.mkdir(exist_ok=True)
    (heedful.home / name).write_bytes(text if isinstance(text, bytes) else text.encode())


def test_the_environment_outranks_env_which_outranks_the_config(heedful):
    write(heedful, "config.toml", "port = 1\ndaily_budget = 1\nquiet_minutes = 1")
    write(heedful, ".env", "HEEDFUL_PORT=2\nHEEDFUL_DAILY_BUDGET=2\nHEEDFUL_QUIET_MINUTES=")
    heedful.export(HEEDFUL_PORT="3", HEEDFUL_DAILY_BUDGET=" ")
    settings = load_settings()
    assert (settings.port, settings.daily_budget, settings.quiet_minutes) == (3, 2, 1)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        *((".env", text) for text in (ENV, f"\ufeff{ENV}", ENV.replace("\n", "\r\n"))),
        (".env", "export heedful_owner = 'telegram:1， slack:U2'\nHEEDFUL_DAILY_BUDGET=2.5 # US$"),
        *(("config.toml", text) for text in (CONFIG, f"\ufeff{CONFIG}".replace("\n", "\r\n"))),
        ("config.toml", 'Owner = "telegram:1, slack:U2"\ndaily_budget = "2.5"'),
    ],
)
def test_files_as_people_save_them(heedful, name, text):
    write(heedful, name, text)
    settings = load_settings()
    assert (settings.owner, settings.daily_budget) == (("telegram:1", "slack:U2"), 2.5)


@pytest.mark.parametrize(
    ("name", "text", "hint"),
    [
        (".env", "HEEDFUL_PORT=70000", "HEEDFUL_PORT must be a port"),
        (".env", "HEEDFUL_DAILY_BUDGET=2,5", "HEEDFUL_DAILY_BUDGET must be a number"),
        (".env", "HEEDFUL_DAILY_BUDGET=nan", "HEEDFUL_DAILY_BUDGET"),
        (".env", "HEEDFUL_DAILY_BUDGT=1", "Did you mean HEEDFUL_DAILY_BUDGET?"),
        (".env", "HEEDFUL_OWNER=12345", "HEEDFUL_OWNER must be platform:id"),
        (".env", "HEEDFUL_LOCAL_MODEL=big", "capable or tiny"),
        (".env", "HEEDFUL_GIT_PUSH=maybe", "true or false"),
        (".env", "HEEDFUL_DIGEST_TIME=Monday", "Mon 09:00"),
        (".env", "TELEGRAM_BOT_TOKEN=hunter2", "TELEGRAM_BOT_TOKEN"),
        (".env", "ANTHROPIC_API_KEY=“hunter2”", "ANTHROPIC_API_KEY"),
        (".env", "ANTHROPIC_BASE_URL=localhost:1", "ANTHROPIC_BASE_URL"),
        (".env", "HEEDFUL_PORT=1\n\nANTHROPIC_API_KEY: hunter2", "Line 3 of"),
        (".env", "HEEDFUL_DAILY_BUDGET＝1", "Line 1 of"),
        (".env", ENV.encode("utf-16"), "UTF-8"),
        (".env", ENV.encode("utf-16-le"), ".env"),
        ("config.toml", "version = 2", "newer Heedful"),
        ("config.toml", "prot = 1", "Did you mean port?"),
        ("config.toml", "[xyz]\nport = 1", "xyz in"),
        ("config.toml", "\nmodel = hunter2", "line 2"),
        ("config.toml", "host = 1", "host (config.toml) must be text"),
        ("config.toml", 'timezone = "Taipei"', "timezone (config.toml) must be a zone"),
    ],
)
async def test_a_bad_setting_stops_start_up_with_one_line(heedful, name, text, hint):
    heedful.export(HEEDFUL_TIMEZONE="")
    write(heedful, name, text)
    ran = await heedful("rules")
    assert (ran.status, ran.err.count("\n")) == (1, 1)
    assert hint in ran.err and "hunter2" not in ran.err
    assert not (heedful.home / "state.db").exists()


async def test_a_bad_setting_is_named_in_the_terminals_language(heedful):
    heedful.export(LC_ALL="zh_TW.UTF-8", HEEDFUL_PORT="x")
    assert "HEEDFUL_PORT 必須是" in (await heedful("rules")).err


@pytest.mark.parametrize(
    "value", ["a b#c", "it's", '"${HOME}"', "back\\\\slash\\n", "end\\", "密碼"]
)
def test_a_saved_value_comes_back_whole_and_other_lines_stay(heedful, value):
    write(heedful, ".env", "\ufeffHEEDFUL_MAIL_PASSWORD=old\r\n# Mine\r\nHEEDFUL_PORT=2")
    save_setting(heedful.home, "mail_password", value)
    settings, text = load_settings(), (heedful.home / ".env").read_text(encoding="utf-8")
    assert (settings.secrets, settings.port) == ([value], 2)
    assert "# Mine" in text and "old" not in text


def test_every_setting_is_documented_with_its_default():
    page = (Path(__file__).parents[2] / "docs/configuration.md").read_text(encoding="utf-8")
    rows = re.findall(r"(?m)^\| `([A-Z_]+)` \| `(\w+)` \|(.*?)\|", page)
    documented = {key: (name, default.strip(" `")) for name, key, default in rows}
    defaults = Settings(home=Path())

    def written(value):
        return str(value).lower() if isinstance(value, bool) else str(value or "")

    assert documented == {key: (variable(key), written(getattr(defaults, key))) for key in NAMES}
