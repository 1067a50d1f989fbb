import re
import tomllib

import pytest

from bot.settings import NAMES, Settings, is_secret, load_settings
from tests.standins import line, slack
from tests.standins.claude import KEY, Claude
from tests.standins.telegram import TelegramStage


def saved(heedful):
    return load_settings({"HEEDFUL_HOME": str(heedful.home), "HEEDFUL_TIMEZONE": "UTC"})


def point_at(heedful, stage):
    """Only the stand-in's address is set. Its credentials are returned, to be typed."""
    env = stage.env()
    heedful.export(**{name: value for name, value in env.items() if not is_secret(name.lower())})
    return [value for name, value in env.items() if is_secret(name.lower())]


def faults(ran):
    return "\n".join(finding["text"] for finding in ran.json if not finding["ok"])


async def test_setup_refuses_with_nobody_there(heedful):
    ran = await heedful("setup")
    assert ran.status == 1 and "--yes" in ran.err and not heedful.home.exists()


async def test_setup_writes_a_config_that_states_the_defaults_and_is_then_left_alone(heedful):
    await heedful("setup", "--yes")
    config = heedful.home / "config.toml"
    stated = tomllib.loads(re.sub(r"(?m)^# (?=\w+ = )", "", config.read_text()))
    defaults = Settings(home=heedful.home)
    assert stated.pop("version") == 1
    assert stated == {name: [] if (v := getattr(defaults, name)) == () else v for name in stated}
    assert all(is_secret(n) or n.endswith("_url") for n in set(NAMES) - stated.keys())
    config.write_text("port = 1")
    await heedful("setup", "--yes")
    assert config.read_text() == "port = 1"


async def test_a_telegram_token_is_saved_once_it_works_and_never_shown(heedful):
    async with TelegramStage() as stage:
        [token] = point_at(heedful, stage)
        stage.privacy = True
        typing = ["", "y", "not a token", "1:wrong", "y", f" {token} ", "n", "n"]
        ran = await heedful("setup", typing=typing)
    assert ran.status == 0 and "BotFather, as in" in ran.out and "/setprivacy" in ran.out
    assert not re.search(f"{token}|1:wrong|not a token", ran.out + ran.err)
    assert saved(heedful).telegram_bot_token == token
    assert (heedful.home / ".env").stat().st_mode & 0o777 == 0o600


async def test_a_refused_token_does_not_replace_a_good_one(heedful):
    async with TelegramStage() as stage:
        [token] = point_at(heedful, stage)
        await heedful("setup", typing=["", "y", token, "n", "n"])
        ran = await heedful("setup", typing=["", "y", "1:wrong", "n", "n", "n"])
    assert (ran.status, saved(heedful).telegram_bot_token) == (1, token)


async def test_yes_saves_what_the_environment_holds(heedful):
    async with Claude() as model, TelegramStage() as stage:
        heedful.export(**model.env(), **stage.env())
        assert (await heedful("setup", "--yes")).status == 0
    assert saved(heedful).secrets == [KEY, stage.env()["TELEGRAM_BOT_TOKEN"]]


async def test_slack_gets_a_manifest_and_a_missing_scope_is_named(heedful):
    async with slack.SlackStage() as stage:
        tokens = point_at(heedful, stage)
        ran = await heedful("setup", typing=["", "n", "y", *tokens, "n"])
        assert '"socket_mode_enabled": true' in ran.out and saved(heedful).secrets == tokens
        stage.scopes.remove("chat:write")
        assert "chat:write" in faults(await heedful("doctor", "--json"))


async def test_the_line_webhook_follows_its_address(heedful):
    async with line.LineStage() as stage:
        secrets = point_at(heedful, stage)
        ran = await heedful("setup", typing=["", "n", "n", "y", *secrets, line.TUNNEL])
        assert ran.status == 0 and f"--url http://127.0.0.1:{stage.port}" in ran.out
        assert (stage.webhook, saved(heedful).public_url) == (f"{line.TUNNEL}/line", line.TUNNEL)
        stage.webhook = "https://old.example/line"
        assert "old.example" in faults(await heedful("doctor", "--json"))
        assert (await heedful("setup", typing=["", "n", "n", "y", "", "", ""])).status == 0
        assert stage.webhook == f"{line.TUNNEL}/line"


async def test_a_new_home_is_healthy(heedful):
    ran = await heedful("doctor", "--json")
    assert (ran.status, faults(ran)) == (0, "")


async def test_doctor_names_what_blocks_telegram(heedful):
    async with TelegramStage() as stage:
        heedful.export(**stage.env(), LINE_CHANNEL_SECRET="0" * 32)
        stage.webhook, stage.privacy = "https://old.example", True
        ran = await heedful("doctor", "--json")
    assert ran.status == 1
    assert all(hint in faults(ran) for hint in ("webhook", "privacy", "LINE_CHANNEL_ACCESS_TOKEN"))


@pytest.mark.parametrize(
    ("name", "content", "hint"),
    [
        ("state.db", "This is not a database, though it is long enough.", "can't be opened"),
        ("knowledge/.heedful-format", "99", "newer Heedful"),
        ("knowledge/shared/rules/a.md", "---\nid: r-a\n", "shared/rules/a.md"),
        ("mcp.json", "{,}", "mcp.json"),
        ("mcp.json", '{"mcpServers": {"books": {"command": "./not-installed"}}}', "books"),
        (".env", "HEEDFUL_PORT=1", "chmod 600"),
        (".env", "HEEDFUL_COLOUR=red", "HEEDFUL_COLOUR"),
    ],
)
async def test_doctor_names_a_broken_file(heedful, name, content, hint):
    file = heedful.home / name
    file.parent.mkdir(parents=True)
    file.write_text(content)
    file.chmod(0o644)
    ran = await heedful("doctor", "--json")
    assert ran.status == 1 and hint in faults(ran)


def test_doctor_names_a_missing_git(heedful, tmp_path):
    ran = heedful.process("doctor", PATH=str(tmp_path))
    assert (ran.returncode, ran.stderr) == (1, b"") and b"git is not on the PATH" in ran.stdout
