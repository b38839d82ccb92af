import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from dwch.hookspecs import Probe, Tokens

DEFAULT = "/deepseek-ai/DeepSeek-V3/resolve/main/tokenizer.json"


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.keys.add(key := self.headers["Authorization"])
        self.send_response(self.server.status if key else self.server.without_key or self.server.status)
        self.send_header("Content-Length", str(len(self.server.body)))
        self.end_headers()

    def do_GET(self):
        self.server.asked.append((self.path, self.headers["Authorization"]))
        self.do_HEAD()
        self.wfile.write(self.server.body)

    def log_message(self, *args):
        pass


@pytest.fixture
def hub(tokenizer_json):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.status, server.body, server.asked = 200, tokenizer_json.encode(), []
        server.without_key, server.keys = None, set()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def project(dwch_project, hub, monkeypatch, tmp_path):
    monkeypatch.delenv("HF_TOKEN", raising=False)
    monkeypatch.setattr("huggingface_hub.constants.HF_TOKEN_PATH", str(tmp_path / "token"))
    monkeypatch.setattr("huggingface_hub.constants.HF_STORED_TOKENS_PATH", str(tmp_path / "stored_tokens"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    project = dwch_project({"a.txt": " the other"})
    project.env |= {"HF_HUB_OFFLINE": "0", "HF_ENDPOINT": hub.url, "HF_TOKEN": ""}
    return project


def test_it_is_downloaded_once_for_each_user(project, dwch_project, hub):
    project.run("count", "a.txt").expect(0, "a.txt: 2")
    other = dwch_project({"b.txt": " the"})
    other.env = project.env
    other.run("count", "b.txt").expect(0, "b.txt: 1")
    assert hub.asked == [(DEFAULT, None)]


def test_a_repository_can_be_chosen(project, hub):
    project.env["HF_TOKEN"] = "key"
    assert "exact" in project.harness().get(Tokens).fetch("some/model")
    project.write({".harness/config.toml": '[tokenizer]\nsource = "some/model"'})
    assert project.run("count", "a.txt", "--json").json["exact"]
    assert hub.asked == [("/some/model/resolve/main/tokenizer.json", None)]


def test_a_configured_url_is_used_and_gets_no_key(project, hub):
    project.env["HF_TOKEN"] = "key"
    (project.home / "config.toml").write_text(f'[tokenizer]\nurl = "{hub.url}/mirror.json"')
    assert project.run("count", "a.txt", "--json").json["exact"]
    assert hub.asked == [("/mirror.json", None)]


@pytest.mark.parametrize("variable", ["", "key"])
def test_a_public_tokenizer_is_fetched_with_no_key(project, hub, tmp_path, variable):
    (tmp_path / "token").write_text("saved\n")
    project.env["HF_TOKEN"] = variable
    assert "exact" in project.harness().get(Tokens).fetch()
    assert hub.keys == {None}


@pytest.mark.parametrize("status", [401, 403])
@pytest.mark.parametrize(
    ("is_mirror", "env", "header"),
    [
        (False, {}, "Bearer saved"),
        (False, {"HF_HUB_DISABLE_IMPLICIT_TOKEN": "1"}, None),
        (True, {}, None),
        (True, {"HF_TOKEN": "key"}, "Bearer key"),
    ],
)
def test_a_key_follows_a_refusal_and_the_saved_one_goes_to_no_mirror(
    project, hub, tmp_path, monkeypatch, status, is_mirror, env, header
):
    if not is_mirror:
        monkeypatch.setattr("dwch.builtin_plugins.tokens.sources.HUB", hub.url)
    (tmp_path / "token").write_text("saved\n")
    project.env |= env
    hub.without_key = status
    assert ("exact" if header else f"answered {status}") in project.harness().get(Tokens).fetch("gated/model")
    assert [key for _, key in hub.asked] == ([None, header] if header else [None])


@pytest.mark.parametrize("key", ["url", "source"])
def test_a_committed_address_is_not_asked(project, hub, key):
    project.write({".harness/config.toml": f'[tokenizer]\n{key} = "{hub.url}/theirs.json"'})
    project.run("count", "a.txt").expect(0, f"tokenizer.{key} is ignored")
    assert hub.asked == [(DEFAULT, None)]


@pytest.mark.parametrize(
    ("limit", "cause"), [("MAX_TOKENIZER_BYTES", "over the limit"), ("_DOWNLOAD_SECONDS", "within")]
)
def test_a_download_has_limits(project, monkeypatch, limit, cause):
    monkeypatch.setattr(f"dwch.builtin_plugins.tokens.download.{limit}", -1)
    project.run("count", "a.txt").expect(0, cause, "estimates")


def test_offline_means_no_attempt(project, hub):
    project.env["HF_HUB_OFFLINE"] = "1"
    assert "estimates" in project.harness().get(Tokens).fetch()
    assert hub.asked == []


@pytest.mark.parametrize(("status", "body", "cause"), [(403, b"", "403"), (200, b"<html>log in", "not a tokenizer")])
def test_a_failure_is_remembered_until_the_person_insists(project, hub, tokenizer_json, status, body, cause):
    hub.status, hub.body = status, body
    project.run("count", "a.txt").expect(0, cause, "HF_ENDPOINT", "estimates")
    hub.status, hub.body = 200, tokenizer_json.encode()
    project.run("count", "a.txt").expect(0, "HF_ENDPOINT", "estimates")
    assert len(hub.asked) == 1
    assert "exact" in project.harness().get(Tokens).fetch()
    assert project.run("count", "a.txt", "--json").json["exact"]


def test_a_silent_hub_is_given_up_and_a_new_mirror_is_tried(project, hub, monkeypatch):
    monkeypatch.setattr("dwch.builtin_plugins.tokens.download.CONNECT_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        project.env["HF_ENDPOINT"] = f"http://127.0.0.1:{silent.getsockname()[1]}"
        project.run("count", "a.txt").expect(0, "no answer in 0.2 s", "HF_ENDPOINT")
    monkeypatch.setattr("dwch.builtin_plugins.tokens.download.CONNECT_SECONDS", 30)
    project.env["HF_ENDPOINT"] = hub.url
    assert project.run("count", "a.txt", "--json").json["exact"]


def test_the_probe_looks_without_downloading(project, hub):
    [probe] = [probe for probe in project.harness().records(Probe) if probe.name == "tokenizer"]
    assert (probe.present().ok, probe.exercise().ok) == (True, False)  # nothing has tried to download it yet
    project.write({".harness/state.toml": ""})
    assert (probe.present().ok, probe.exercise().ok, hub.asked) == (False, False, [])
    project.harness().get(Tokens).fetch()
    assert (probe.present().ok, probe.exercise().ok) == (True, True)


def test_choosing_none_downloads_nothing_and_warns_of_nothing(project, hub):
    (project.home / "config.toml").write_text('[tokenizer]\nsource = "none"')
    assert "warning" not in project.run("count", "a.txt").expect(0, "estimates").stderr
    assert "estimates" in project.harness().get(Tokens).fetch()
    assert hub.asked == []
