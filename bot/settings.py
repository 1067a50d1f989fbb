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
from dotenv import dotenv_values, set_key
from platformdirs import user_data_path

VERSION = 1
_VENDORS = ("anthropic_", "telegram_", "slack_", "line_", "github_")
_SECRET = re.compile("_(key|token|secret|password)$")


def _shape(pattern: str, description: str) -> msgspec.Meta:
    return msgspec.Meta(pattern=f"^(?:{pattern})$", description=description)


Account = Annotated[
    str, _shape(r"(telegram:-?\d+|(slack|line):\w+)", "platform:id, as in telegram:12345")
]
Address = Annotated[str, _shape(r"https?://[^\s/]+\S*", "an address starting with http(s)://")]
Token = Annotated[str, _shape(r"[!-~]+", "one word, with no spaces")]
TelegramToken = Annotated[str, _shape(r"\d+:[\w-]+", "a token from BotFather, as in 123456:ABC")]
Weekly = Annotated[
    str,
    _shape(
        r"(?i:mon|tue|wed|thu|fri|sat|sun)[a-z]* ([01]?\d|2[0-3]):[0-5]\d",
        "a weekday and a time, as in Mon 09:00",
    ),
]
Amount = Annotated[float, msgspec.Meta(ge=0, le=1e9, description="a number, 0 or more")]
Port = Annotated[int, msgspec.Meta(ge=0, le=65535, description="a port number")]


class SettingError(Exception):
    """One line that names the setting and what it should be."""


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
    local_model: Literal["capable", "tiny", ""] = ""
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
        names = filter(_SECRET.search, self.__struct_fields__)
        return [value for name in names if (value := getattr(self, name))]


def variable(name: str) -> str:
    return name.upper() if name.startswith(_VENDORS) else f"HEEDFUL_{name.upper()}"


def load_settings(environ: Mapping[str, str] = os.environ) -> Settings:
    home = Path(environ.get("HEEDFUL_HOME") or user_data_path("heedful", appauthor=False))
    home = home.expanduser().absolute()
    config = _config(home / "config.toml")
    saved = dotenv_values(stream=StringIO(_read(home / ".env")), interpolate=False)
    values: dict[str, object] = {"home": home}
    for field in msgspec.structs.fields(Settings)[1:]:
        name = variable(field.name)
        if given := (environ.get(name) or saved.get(name) or "").strip():
            values[field.name] = _convert(name, given, field)
        elif config.get(field.name, "") != "":
            label = f"{field.name} in config.toml"
            values[field.name] = _convert(label, config[field.name], field)
    values["timezone"] = _zone(str(values.get("timezone", "")))
    return Settings(**values)  # type: ignore[arg-type]


def save_setting(home: Path, name: str, value: str) -> None:
    """Write one setting to .env, which only its owner can read, and keep the other lines."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    (home / ".env").touch(mode=0o600)
    set_key(home / ".env", variable(name), value, quote_mode="auto")
    (home / ".env").chmod(0o600)


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError:
        raise SettingError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise SettingError(f"{path} cannot be read: {error.strerror}.") from None


def _config(path: Path) -> dict[str, object]:
    try:
        config = {key.lower(): value for key, value in tomllib.loads(_read(path)).items()}
    except tomllib.TOMLDecodeError as error:
        raise SettingError(f"{path}: {error}.") from None
    if config.pop("version", VERSION) != VERSION:
        raise SettingError(f"version in {path} is not {VERSION}. Upgrade Heedful to read it.")
    known = Settings.__struct_fields__[1:]
    for key in config.keys() - known:
        hint = "".join(f" Did you mean {near}?" for near in get_close_matches(key, known, n=1))
        raise SettingError(f"{key} in {path} is not a setting.{hint}")
    return config


def _convert(label: str, given: object, field: msgspec.structs.FieldInfo) -> object:
    """The value as its field's type. An error never repeats the value, which may be a secret."""
    shape = msgspec.json.schema(field.type)
    if shape.get("type") == "array" and isinstance(given, str):
        given = [part for part in re.split(r"[,，\s]+", given) if part]
    try:
        return msgspec.convert(given, field.type, strict=False)
    except msgspec.ValidationError:
        choices = " or ".join(filter(None, shape.get("enum", ())))
        wanted = choices or shape.get("items", shape).get("description") or f"a {shape['type']}"
        raise SettingError(f"{label} must be {wanted}.") from None


def _zone(name: str) -> str:
    if not name:
        from tzlocal import get_localzone_name

        return get_localzone_name() or "UTC"
    try:
        return ZoneInfo(name).key
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise SettingError("HEEDFUL_TIMEZONE must be a zone name, as in Asia/Taipei.") from None
