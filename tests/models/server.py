"""A chat-completions server on loopback that follows a script."""

from __future__ import annotations

import json
import re
import select
import threading
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from dwch.builtin_plugins.models.truncation.control import ASK_FOR_NUMBERS
from dwch.testing import Project

USAGE = {"prompt_tokens": 100, "prompt_cache_hit_tokens": 60, "completion_tokens": 7}
DONE = b"data: [DONE]\n\n"
KEEP_ALIVE = b": keep-alive\n\n"


def event(data) -> bytes:
    return b"data: " + json.dumps(data, ensure_ascii=False).encode() + b"\n\n"


def delta(finish=None, **fields) -> bytes:
    return event({"choices": [{"index": 0, "delta": fields, "finish_reason": finish}]})


def events(text: str, finish: str = "stop", usage=USAGE) -> list[bytes]:
    half = len(text) // 2
    return [delta(content=text[:half]), delta(content=text[half:]), delta(finish), event({"usage": usage}), DONE]


class Exchange(BaseHTTPRequestHandler):
    """One request, and the ways to answer it."""

    protocol_version = "HTTP/1.1"

    @property
    def prompt(self) -> str:
        return self.body["messages"][-1]["content"]

    @property
    def conversation(self) -> str:
        return "\n".join(message["content"] for message in self.body["messages"])

    @property
    def turn(self) -> int:
        return len(self.body["messages"]) // 2 + 1

    def stream(self, *parts: bytes, chunked: bool = False, broken: bool = False) -> None:
        self.begin(200, "text/event-stream", {"Transfer-Encoding": "chunked"} if chunked else {})
        for part in parts:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(part), part) if chunked else part)
        if chunked and not broken:
            self.wfile.write(b"0\r\n\r\n")

    def json(self, status: int, data, headers=None) -> None:
        self.begin(status, "application/json", headers or {})
        self.wfile.write(json.dumps(data).encode())

    def fail(self, status: int, message: str = "no", headers=None) -> None:
        self.json(status, {"error": {"message": message}}, headers)

    def hang(self, *, keep_alive: bool = True) -> None:
        """Give no reply, until the client hangs up."""
        if keep_alive:
            self.stream()
        with suppress(OSError):
            while not select.select([self.connection], [], [], 0.02)[0]:
                self.wfile.write(KEEP_ALIVE * keep_alive)
        self.server.hung_up.set()

    def do_GET(self) -> None:
        with suppress(ConnectionError):
            self.server.list_models(self)

    def do_POST(self) -> None:
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.server.repeats_numbers and self.prompt.endswith(ASK_FOR_NUMBERS):
            self.stream(*events(" ".join(re.findall(r"Control number: (\d+)", self.conversation)), usage=None))
            return
        self.server.requests.append(self)
        steps = self.server.scripts[self.body["model"]]
        step = steps.pop(0) if len(steps) > 1 else steps[0]
        with suppress(ConnectionError):
            if text := step(self) if callable(step) else step:
                self.stream(*events(text))

    def log_message(self, *_) -> None: ...

    def begin(self, status: int, content_type: str, headers) -> None:
        self.send_response(status)
        for name, value in {"Content-Type": content_type, "Connection": "close", **headers}.items():
            self.send_header(name, value)
        self.end_headers()


class ScriptedServer(ThreadingHTTPServer):
    request_queue_size = 32

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Exchange)
        self.scripts: dict[str, list] = {}
        self.requests: list[Exchange] = []
        self.list_models = lambda request: request.json(200, {"object": "list", "data": [{"id": "coder"}]})
        self.repeats_numbers = True
        """It answers a request for the control numbers by itself, outside the script and the list of requests."""
        self.connections = 0
        self.hung_up = threading.Event()

    def __enter__(self) -> ScriptedServer:
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_) -> None:
        self.shutdown()
        self.server_close()

    def verify_request(self, *_) -> bool:
        self.connections += 1
        return True

    def script(self, model: str, *steps: str | Callable[[Exchange], str | None]) -> None:
        """A step is a reply, or a function that returns one or answers by itself. The last step repeats."""
        self.scripts[model] = list(steps)

    def to(self, model: str) -> list[Exchange]:
        return [request for request in self.requests if request.body["model"] == model]

    def serve(self, project: Project, *models: str, settings: str = "") -> Project:
        """Be the project's provider `local`, with these models authorised. `settings` continues that table."""
        table = f'[providers.local]\nbase_url = "http://127.0.0.1:{self.server_port}/v1"\n'
        (project.home / "config.toml").write_text(table + settings, encoding="utf-8")
        for model in models:
            project.run("model", "authorize", f"local/{model}").expect(0)
        return project
