import asyncio
import os
import signal
import socket
import stat
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import aiohttp
import anthropic
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput

from adapters.local_model import model_endpoint
from adapters.local_model.cache import MODELS
from adapters.local_model.diagnosis import diagnose
from bot.chat import Problem
from bot.locales import LANGUAGES, plain
from bot.settings import Settings, load_settings
from tests.standins.claude import Claude

KEY = "sk-ant-api03-not-a-real-key"
OTHER_PROCESS = """
import asyncio, pathlib, sys
from adapters.local_model import model_endpoint
from bot.settings import Settings

async def main():
    settings = Settings(home=pathlib.Path(sys.argv[1]), anthropic_api_key=sys.argv[2])
    async with model_endpoint(settings, "piped", "en") as endpoint:
        print(endpoint.base_url, sys.stdin.readline().strip(), *sys.modules, flush=True)
        sys.stdin.read()

asyncio.run(main())
"""


@pytest.fixture
def home(tmp_path):
    return tmp_path / "home"


@pytest.fixture
async def hub(tmp_path, monkeypatch):
    """An empty cache, a stand-in llama-server on PATH, and a hub that has `hub.files`."""
    state = SimpleNamespace(files={}, asked=[])

    async def serve(request):
        state.asked.append(request.path)
        if (body := state.files.get(request.match_info["file"])) is None:
            raise web.HTTPForbidden
        return web.Response(body=body, headers={"ETag": '"1"', "X-Repo-Commit": "0" * 40})

    program = tmp_path / "llama-server"
    source = (Path(__file__).parent / "standins/llama_server.py").read_text(encoding="utf-8")
    program.write_text(f"#!{sys.executable}\n{source}", encoding="utf-8")
    program.chmod(0o755)
    app = web.Application()
    app.router.add_get("/{owner}/{model}/resolve/main/{file}", serve)
    async with TestServer(app) as server:
        monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.port}")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        monkeypatch.setenv("HOME", str(tmp_path))
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        yield state


@pytest.fixture
def tiny(hub):
    path = MODELS["tiny"].path
    path.parent.mkdir(parents=True)
    path.write_bytes(b"GGUF")
    return path


@contextmanager
def typing(keys):
    with create_pipe_input() as keyboard, create_app_session(keyboard, DummyOutput()):
        keyboard.send_text(keys)
        yield


def saved(home):
    return load_settings({"HEEDFUL_HOME": str(home)})


async def started(settings, mode):
    async with model_endpoint(settings, mode, "en") as endpoint:
        return endpoint


async def refusal(settings, mode):
    with pytest.raises(Problem) as caught:
        await started(settings, mode)
    texts = {name: plain(name, caught.value.key, **caught.value.values) for name in LANGUAGES}
    return texts["en"]


async def other_process(home, key=""):
    pipe = asyncio.subprocess.PIPE
    command = (sys.executable, "-c", OTHER_PROCESS, home, key)
    child = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe, limit=2**20)
    child.stdin.write(b"hello\n")
    url, first_line, *modules = (await child.stdout.readline()).decode().split()
    return SimpleNamespace(child=child, url=url, first_line=first_line, modules=set(modules))


async def server_process(url, key=None):
    """The id of the stand-in that accepts this key, or is up at all; else None."""
    path, headers = ("/props", {"authorization": f"Bearer {key}"}) if key else ("/health", {})
    try:
        async with aiohttp.request("GET", url + path, headers=headers) as response:
            return int(response.headers["x-process"]) if response.ok else None
    except aiohttp.ClientError:
        return None


async def until(url, condition):
    async with asyncio.timeout(20):
        while not condition(await server_process(url)):  # noqa: ASYNC110
            await asyncio.sleep(0.02)


async def test_a_key_means_claude_and_nothing_heavy(home):
    other = await other_process(home, KEY)
    other.child.stdin.close()
    await other.child.wait()
    assert other.url == "https://api.anthropic.com"
    assert not other.modules & {"aiohttp", "numpy", "rattler", "huggingface_hub", "filelock"}


async def test_an_address_alone_is_enough(home):
    endpoint = await started(Settings(home=home, anthropic_base_url="http://box:1"), "serve")
    assert (endpoint.kind, endpoint.base_url) == ("claude", "http://box:1")
    assert endpoint.api_key


async def test_a_pasted_key_is_checked_saved_and_not_shown(home, hub, capsys):
    with typing(f'7\r1\rhunter2\r1\r ANTHROPIC_API_KEY="{KEY}" \r'):
        endpoint = await started(saved(home), "interactive")
    assert (endpoint.kind, endpoint.api_key, saved(home).anthropic_api_key) == ("claude", KEY, KEY)
    said = capsys.readouterr().err
    assert "isn't a Claude API key" in said
    assert KEY not in said


async def test_the_capable_model_is_downloaded_once_for_every_home(home, hub, tmp_path):
    hub.files[MODELS["capable"].file] = b"GGUF"
    with typing("2\r"):
        assert (await started(saved(home), "interactive")).kind == "capable"
    hub.asked.clear()
    with typing(""):
        assert (await started(saved(home), "interactive")).kind == "capable"
    assert (await started(saved(tmp_path / "another"), "serve")).kind == "capable"
    assert hub.asked == []


async def test_the_tiny_model_is_offered_when_the_capable_one_is_refused(home, tiny, capsys):
    with typing("2\r３\r"):
        assert (await started(saved(home), "interactive")).kind == "tiny"
    assert "(HTTP 403).\nYou can take the tiny model" in capsys.readouterr().err
    assert saved(home).local_model == "tiny"


@pytest.mark.parametrize("keys", ["\x03", "\x04"])
async def test_leaving_the_question_saves_nothing(home, hub, keys):
    with typing(keys):
        assert "No model was chosen" in await refusal(saved(home), "interactive")
    assert not (home / ".env").exists()


async def test_piped_chat_falls_back_with_a_notice(home, tiny, capsys):
    assert (await started(Settings(home=home, local_model="capable"), "piped")).kind == "tiny"
    output = capsys.readouterr()
    assert "couldn't download" in output.err
    assert "Using the tiny local model" in output.err
    assert output.out == ""
    assert not (home / ".env").exists()


async def test_serve_takes_the_tiny_model_only_when_told(home, tiny):
    assert "HEEDFUL_LOCAL_MODEL=tiny" in await refusal(Settings(home=home), "serve")
    async with model_endpoint(Settings(home=home, local_model="tiny"), "serve", "en") as endpoint:
        assert endpoint.kind == "tiny"
        assert "Another Heedful" in await refusal(Settings(home=home), "serve")


async def test_no_download_at_all_names_the_cause(home, hub):
    assert "SmolLM2-135M-Instruct (HTTP 403)" in await refusal(Settings(home=home), "piped")


async def test_a_server_that_cannot_start_names_its_log(home, tiny):
    tiny.write_bytes(b"broken")
    log = home / "local-model/server.log"
    assert str(log) in await refusal(Settings(home=home), "piped")
    assert "failed to load model" in log.read_text(encoding="utf-8")


async def test_the_server_is_private_and_ends_with_the_block(home, tiny):
    async with model_endpoint(Settings(home=home), "piped", "en") as endpoint:
        assert endpoint.base_url.startswith("http://127.0.0.1:")
        assert await server_process(endpoint.base_url, endpoint.api_key)
        assert not await server_process(endpoint.base_url, "another key")
        assert stat.S_IMODE((home / "local-model/server.json").stat().st_mode) == 0o600
    assert not await server_process(endpoint.base_url)


async def test_the_server_leaves_input_alone_and_dies_with_a_killed_parent(home, tiny):
    other = await other_process(home)
    assert other.first_line == "hello"
    assert await server_process(other.url)
    other.child.kill()
    await other.child.communicate(b"")
    await until(other.url, lambda process: process is None)


async def test_a_second_process_shares_the_server_and_then_takes_it_over(home, tiny):
    other = await other_process(home)
    first = await server_process(other.url)
    async with model_endpoint(Settings(home=home), "interactive", "en") as endpoint:
        assert await server_process(endpoint.base_url, endpoint.api_key) == first
        other.child.kill()
        await other.child.communicate(b"")
        await until(endpoint.base_url, lambda process: process not in (None, first))
        assert await server_process(endpoint.base_url, endpoint.api_key)


async def test_a_crashed_server_comes_back_at_the_same_address(home, tiny):
    async with model_endpoint(Settings(home=home), "piped", "en") as endpoint:
        first = await server_process(endpoint.base_url)
        os.kill(first, signal.SIGKILL)
        await until(endpoint.base_url, lambda process: process not in (None, first))
        assert await server_process(endpoint.base_url, endpoint.api_key)


async def test_a_port_that_was_taken_meanwhile_is_given_up(home, tiny):
    before = await started(Settings(home=home), "piped")
    with socket.create_server(("127.0.0.1", int(before.base_url.rpartition(":")[2]))):
        after = await started(Settings(home=home), "piped")
    assert after.base_url != before.base_url
    assert after.api_key != before.api_key


async def test_diagnosis_tells_a_bad_key_from_a_stopped_server(home):
    async def model(request):
        status = 200 if request.headers["authorization"] == f"Bearer {KEY}" else 401
        return web.json_response({"id": request.match_info["id"], "type": "model"}, status=status)

    async def findings(key):
        settings = Settings(home=home, anthropic_base_url=url, anthropic_api_key=key)
        return await diagnose(settings, "en")

    app = web.Application()
    app.router.add_get("/v1/models/{id}", model)
    async with TestServer(app) as server:
        url = f"http://127.0.0.1:{server.port}"
        assert [good for good, _ in await findings(KEY)] == [True, True]
        [(good, text)] = await findings("wrong")
        assert not good and "refused the key" in text
    [(good, text)] = await findings(KEY)
    assert not good and "Is it running?" in text and "host.docker.internal" in text


@pytest.mark.parametrize(
    ("path", "key", "hint"), [("", "", "answers"), ("", "x", "refused the key"), ("/v1", "", "/v1")]
)
async def test_diagnosis_checks_a_server_that_lists_no_models(home, path, key, hint):
    async with Claude() as model:
        key = model.env()["ANTHROPIC_API_KEY"] + key
        settings = Settings(home=home, anthropic_base_url=model.url + path, anthropic_api_key=key)
        [(good, text)] = await diagnose(settings, "en")
    assert hint in text and good == (hint == "answers") and not model.requests


@pytest.mark.real_model
@pytest.mark.timeout(900)
async def test_the_real_tiny_model_answers_only_with_its_key(home):
    question = [{"role": "user", "content": "What is the capital of France?"}]
    async with model_endpoint(Settings(home=home), "piped", "en") as endpoint:
        request = {"model": endpoint.model, "max_tokens": 12, "messages": question}
        async with anthropic.AsyncAnthropic(base_url=endpoint.base_url, api_key="wrong") as client:
            with pytest.raises(anthropic.AuthenticationError):
                await client.messages.create(**request)
            client.api_key = endpoint.api_key
            reply = await client.messages.create(**request, extra_body={"temperature": 0})
    assert "Paris" in reply.content[0].text
