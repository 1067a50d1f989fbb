"""`heedful setup`: ask for each credential, check it live, and save it only if it works."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.resources import files

from adapters.cli.doctor import Finding, diagnose, is_begun, show_findings
from adapters.cli.errors import explain, owner_language
from adapters.cli.output import ask, confirm, require_person, show
from bot.locales import plain
from bot.settings import SettingError, Settings, is_secret, load_settings, save_setting, variable


async def setup(settings: Settings, yes: bool) -> int:
    require_person(yes)
    guide = Guide(settings, owner_language(settings), yes)
    _write_config(settings)
    guide.tell("intro", home=settings.home)
    await guide.model()
    for name, walk in (("Telegram", guide.telegram), ("Slack", guide.slack), ("LINE", guide.line)):
        if await guide.wants(name):
            await walk()
    serves = any(is_begun(guide.settings, name) for name in ("telegram", "slack", "line"))
    guide.tell("unfinished" if guide.failed else "done" if serves else "done_terminal")
    return int(guide.failed)


@dataclass
class Guide:
    settings: Settings
    language: str
    yes: bool  # Ask nothing: check and save what is already set.
    failed: bool = False

    def tell(self, key: str, **values: object) -> None:
        show(f"\n{plain(self.language, f'setup.{key}', **values)}")

    async def wants(self, platform: str) -> bool:
        begun = is_begun(self.settings, platform.lower())
        if self.yes:
            return begun
        show("")
        return await self._agrees("change" if begun else "add", name=platform)

    async def model(self) -> None:
        self._instruct("model")
        await self._obtain("local_model", ["anthropic_api_key"], lambda found: found)

    async def telegram(self) -> None:
        self._instruct("telegram")
        await self._obtain("telegram", ["telegram_bot_token"], lambda found: found[:1])

    async def slack(self) -> None:
        from adapters.slack.manifest import manifest

        over_http = bool(self.settings.slack_signing_secret and not self.settings.slack_app_token)
        self._instruct("slack", manifest=manifest(self.settings.public_url if over_http else ""))
        names = ["slack_bot_token", "slack_signing_secret" if over_http else "slack_app_token"]
        await self._obtain("slack", names, lambda found: [found[0], found[-1]])

    async def line(self) -> None:
        self._instruct("line")
        names = ["line_channel_secret", "line_channel_access_token"]
        if await self._obtain("line", names, lambda found: found[:1]):
            self._instruct("tunnel", port=self.settings.port)
            await self._obtain("webhook", ["public_url"], lambda found: found)
            self._instruct("line_switches")

    async def _obtain(
        self,
        service: str,
        names: Sequence[str],
        decisive: Callable[[list[Finding]], list[Finding]],
    ) -> bool:
        """A fault outside the decisive findings is shown, but the credential is still good."""
        while True:
            tried = await self._ask_for(names)
            findings = await self._check(service, tried)
            show_findings(findings, tried, self.language)
            if all(ok for ok, _ in decisive(findings)):
                self._save(tried, names)
                return True
            if self.yes or not await self._agrees("again"):
                self.failed = True
                return False

    async def _check(self, service: str, tried: Settings) -> list[Finding]:
        if service == "webhook":
            from adapters.line.diagnosis import register_webhook

            return await register_webhook(tried, tried.public_url, self.language)
        findings = await diagnose(service, tried, self.language)
        return findings[:1] if service == "line" else findings  # Its webhook comes next.

    async def _ask_for(self, names: Sequence[str]) -> Settings:
        """The settings as they would be. Enter keeps a value; a malformed one is asked again."""
        typed: dict[str, str] = {}
        pending = [] if self.yes else list(names)
        while pending:
            name = pending[0]
            key = "setup.keep" if getattr(self.settings, name) else "setup.enter"
            answer = await ask(
                plain(self.language, key, name=variable(name)), hidden=is_secret(name)
            )
            given = {variable(name): answer} if answer else {}
            try:
                load_settings(os.environ | given)
            except SettingError as error:
                show(explain(error, self.language))
            else:
                typed |= given
                pending.pop(0)
        return load_settings(os.environ | typed)

    def _save(self, tried: Settings, names: Sequence[str]) -> None:
        for name in (name for name in names if getattr(tried, name)):
            value = getattr(tried, name)
            save_setting(tried.home, name, value)
            if os.environ.get(variable(name), "").strip() not in ("", value):
                self.tell("overridden", name=variable(name))
                os.environ[variable(name)] = value  # For the steps that follow.
        self.settings = tried

    async def _agrees(self, key: str, **values: object) -> bool:
        return await confirm(self.language, f"setup.{key}", False, **values)

    def _instruct(self, key: str, **values: object) -> None:
        if not self.yes:
            self.tell(key, **values)


def _write_config(settings: Settings) -> None:
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not (path := settings.home / "config.toml").exists():
        path.write_bytes((files("adapters.cli") / "config.toml").read_bytes())
