"""Settings: config.toml, then .env, then the environment; the later one wins."""

import os
import re
import tomllib
from collections.abc import Mapping
from difflib import get_close_matches
from io import StringIO
from pathlib import Path
from typing import Annotated, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import msgspec
from dotenv import set_key
from dotenv.parser import parse_stream
from platformdirs import user_data_path

from bot.chat import Problem

VERSION = 1
_VENDORS = ("anthropic_", "telegram_", "slack_", "line_", "github_")


def _shape(pattern: str, name: str) -> msgspec.Meta:
    """`name` is the text in setting.toml that says what is wanted."""
    return msgspec.Meta(pattern=f"^(?:{pattern})$", description=name)


Account = Annotated[str, _shape(r"telegram:-?[0-9]+|(slack|line):[0-9A-Za-z_]+", "account")]
Address = Annotated[str, _shape(r"https?://[^\s/]+\S*", "address")]
Token = Annotated[str, _shape(r"[!-~]+", "token")]
TelegramToken = Annotated[str, _shape(r"[0-9]+:[0-9A-Za-z_-]+", "telegram_token")]
Weekly = Annotated[
    str, _shape(r"(?i:mon|tue|wed|thu|fri|sat|sun)[a-z]* ([01]?\d|2[0-3]):[0-5]\d", "weekly")
]
Amount = Annotated[float, msgspec.Meta(ge=0, le=1e9, description="amount")]
Port = Annotated[int, msgspec.Meta(ge=0, le=65535, description="port")]
LocalModel = Annotated[Literal["capable", "tiny", ""], msgspec.Meta(description="local_model")]


class SettingError(Problem):
    """It names the setting and what it should be, but never the value, which may be a secret."""


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    home: Path
    owner: tuple[Account, ...] = ()
    allow: tuple[Account, ...] = ()
    timezone: str = ""
    host: str = "127.0.0.1"
    port: Port = 8080
    daily_budget: Amount = 5.0
    messages_per_minute: Amount = 60
    digest_time: Weekly = "Mon 09:00"
    quiet_minutes: Amount = 10
    model: Token = "claude-sonnet-5-6"
    cheap_model: Token = "claude-haiku-5-5"
    local_model: LocalModel = ""
    speech_model: str = "small"
    anthropic_api_key: Token = ""
    anthropic_base_url: Address = ""
    telegram_bot_token: TelegramToken = ""
    telegram_api_url: Address = "https://api.telegram.org"
    slack_bot_token: Token = ""
    slack_app_token: Token = ""
    slack_signing_secret: Token = ""
    slack_api_url: Address = "https://slack.com/api/"
    line_channel_secret: Token = ""
    line_channel_access_token: Token = ""
    line_api_url: Address = ""
    public_url: Address = ""
    web_search: bool = False
    private_hosts: tuple[str, ...] = ()
    git_remote: str = ""
    git_push: bool = False
    mail_password: str = ""
    github_token: Token = ""
    github_api_url: Address = "https://api.github.com"

    @property
    def secrets(self) -> list[str]:
        names = filter(is_secret, self.__struct_fields__)
        return [value for name in names if (value := getattr(self, name))]


NAMES = Settings.__struct_fields__[1:]  # The home cannot be set from a file inside it.


def variable(name: str) -> str:
    return name.upper() if name.startswith(_VENDORS) else f"HEEDFUL_{name.upper()}"


def is_secret(name: str) -> bool:
    return name.endswith(("_key", "_token", "_secret", "_password"))


def load_settings(environ: Mapping[str, str] = os.environ) -> Settings:
    home = Path(environ.get("HEEDFUL_HOME") or user_data_path("heedful", appauthor=False))
    home = Path(os.path.expanduser(home)).absolute()  # noqa: PTH111  pathlib's raises on ~nobody.
    config, saved = _config(home / "config.toml"), _saved(home / ".env")
    values: dict[str, object] = {"home": home}
    for field in msgspec.structs.fields(Settings)[1:]:
        name = variable(field.name)
        if given := environ.get(name, "").strip() or saved.get(name):
            values[field.name] = _convert(name, given, field)
        elif config.get(field.name, "") != "":
            values[field.name] = _convert(f"{field.name} (config.toml)", config[field.name], field)
    values["timezone"] = values.get("timezone") or _local_zone()
    return Settings(**values)  # type: ignore[arg-type]


def save_setting(home: Path, name: str, value: str) -> None:
    """Write one setting to .env, which only its owner can read, and keep the other lines."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = home / ".env"
    path.touch(mode=0o600)
    path.chmod(0o600)
    set_key(path, variable(name), value, quote_mode="auto", encoding="utf-8")


def unknown_variables(home: Path) -> list[str]:
    """Those in .env that nothing reads."""
    return sorted(_saved(home / ".env").keys() - set(map(variable, NAMES)))


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError:
        raise SettingError("setting.encoding", path=path) from None
    except OSError as error:
        raise SettingError("setting.unreadable", path=path, detail=error.strerror) from None


def _saved(path: Path) -> dict[str, str]:
    """A line that is skipped in silence could be the spending cap, so it is an error."""
    saved = {}
    for binding in parse_stream(StringIO(_read(path))):
        key, value, (text, line) = binding.key, binding.value, binding.original
        if binding.error or (key and (value is None or not re.fullmatch(r"\w+", key, re.ASCII))):
            blank_lines = text[: len(text) - len(text.lstrip())].count("\n")
            raise SettingError("setting.bad_line", path=path, line=line + blank_lines)
        if key and value is not None:
            saved[key.upper()] = value.strip()
    known = set(map(variable, NAMES))
    for key in saved.keys() - known:
        for near in get_close_matches(key, known - saved.keys(), n=1, cutoff=0.92):
            raise SettingError("setting.misspelt", name=key, path=path, near=near)
    return saved


def _config(path: Path) -> dict[str, object]:
    try:
        config = {key.lower(): value for key, value in tomllib.loads(_read(path)).items()}
    except tomllib.TOMLDecodeError as error:
        raise SettingError("setting.unreadable", path=path, detail=error) from None
    if str(config.pop("version", VERSION)) != str(VERSION):
        raise SettingError("setting.version", path=path, version=VERSION)
    for key in config.keys() - NAMES:
        for near in get_close_matches(key.removeprefix("heedful_"), NAMES, n=1):
            raise SettingError("setting.misspelt", name=key, path=path, near=near)
        raise SettingError("setting.unknown", name=key, path=path)
    return config


def _convert(label: str, given: object, field: msgspec.structs.FieldInfo) -> object:
    if field.name == "timezone":
        return _zone(label, str(given))
    if isinstance(field.default, tuple) and isinstance(given, str):
        given = [part for part in re.split(r"[,，、;\s]+", given) if part]
    try:
        return msgspec.convert(given, field.type, strict=False)
    except msgspec.ValidationError:
        shape = msgspec.json.schema(field.type)
        shape = shape.get("items", shape)
        wanted = shape.get("description") or shape["type"]
        raise SettingError(f"setting.{wanted}", name=label) from None


def _zone(label: str, name: str) -> str:
    try:
        return ZoneInfo(name).key
    except ZoneInfoNotFoundError, ValueError, OSError:
        raise SettingError("setting.zone", name=label) from None


def _local_zone() -> str:
    from tzlocal import get_localzone_name

    try:
        return ZoneInfo(get_localzone_name() or "UTC").key
    except LookupError, ValueError, OSError:  # This computer's zone has no name.
        raise SettingError("setting.zone", name="HEEDFUL_TIMEZONE") from None
