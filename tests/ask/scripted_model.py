"""A model server that plays a script, records requests, and refuses what the real ones refuse."""

import json
import re
import socket
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import turns
from turns import HangUp, Pause, Refusal


@dataclass(frozen=True)
class Dialect:
    provider: str
    path: str
    stream: Callable[[list], turns.Stream]


DIALECTS = {
    "ollama": Dialect("ollama", "/api/chat", turns.ollama),
    "ollama-v1": Dialect("openai", "/v1/chat/completions", turns.ollama_v1),
    "llama.cpp": Dialect("openai", "/v1/chat/completions", turns.llama_cpp),
    "anthropic": Dialect("anthropic", "/v1/messages", turns.anthropic),
}


def _text(content: str | list | None) -> str:
    if isinstance(content, list):
        return "".join(block.get("text") or _text(block.get("content")) for block in content)
    return content or ""


def _blocks(message: dict, kind: str) -> list[dict]:
    content = message.get("content")
    return [it for it in content if it["type"] == kind] if isinstance(content, list) else []


@dataclass
class Request:
    """A request for a turn, read the same way in every dialect."""

    headers: Message
    body: dict

    @property
    def schemas(self) -> dict[str, dict]:
        tools = [tool.get("function", tool) for tool in self.body.get("tools") or []]
        return {tool["name"]: tool.get("parameters", tool.get("input_schema")) for tool in tools}

    @property
    def may_call(self) -> bool:
        return bool(self.schemas) and self.body.get("tool_choice") not in ["none", {"type": "none"}]

    def said_by(self, role: str) -> list[str]:
        return [_text(it.get("content")) for it in self.body["messages"] if it["role"] == role]

    @property
    def system(self) -> str:
        return _text(self.body.get("system")) + "".join(self.said_by("system"))

    @property
    def results(self) -> list[str]:
        blocks = [it for message in self.body["messages"] for it in _blocks(message, "tool_result")]
        return self.said_by("tool") + [_text(block["content"]) for block in blocks]

    @property
    def last(self) -> str:
        """What the model is to respond to."""
        message = self.body["messages"][-1]
        assert message["role"] != "assistant", self.body
        return _text(message["content"])

    @property
    def everything(self) -> str:
        return json.dumps(self.body, ensure_ascii=False)


def _fault(request: Request, provider: str) -> str | None:
    """Why the provider's own server would answer 400."""
    unanswered: list[str] = []
    for message in request.body["messages"]:
        calls = message.get("tool_calls") or []
        if provider == "ollama":
            if any(not isinstance(call["function"]["arguments"], dict) for call in calls):
                return "arguments are not an object"
            continue
        answers = [block["tool_use_id"] for block in _blocks(message, "tool_result")]
        for answer in [message["tool_call_id"]] if message["role"] == "tool" else answers:
            if answer not in unanswered:
                return "a result has no call"
            unanswered.remove(answer)
        if unanswered and message["role"] != "tool":
            return "a call has no result"
        unanswered += [call["id"] for call in calls + _blocks(message, "tool_use")]
        for call in calls:
            try:
                json.loads(call["function"]["arguments"])
            except ValueError:
                return "arguments are not JSON"
        if provider == "anthropic":
            if not message["content"] or any(not it["text"] for it in _blocks(message, "text")):
                return "a message is empty"
            if any(it.get("signature") != turns.SIGNATURE for it in _blocks(message, "thinking")):
                return "thinking lost its signature"
            if any(not isinstance(it["input"], dict) for it in _blocks(message, "tool_use")):
                return "input is not an object"
            if _blocks(message, "tool_use") and not request.schemas:
                return "tool_use needs tools"
    return "a call has no result" if unanswered else None


class ScriptedModel(ThreadingHTTPServer):
    """An entry of `script` is a turn, the bytes of a whole stream, or a function of the request."""

    def __init__(self, listener: socket.socket, dialect: str):
        super().__init__(listener.getsockname(), _Handler, bind_and_activate=False)
        self.socket.close()
        self.socket = listener
        self.url = "http://{}:{}".format(*listener.getsockname())
        self.dialect = DIALECTS[dialect]
        self.flags = ["--provider", self.dialect.provider, "--llm-url", self.url]
        self.script: list = []
        self.requests: list[Request] = []
        self.refused: list[Request] = []
        self.faults: list[str] = []
        self.pulled = True
        self.capabilities = ["completion", "tools", "thinking"]
        self.context_length = 131_072
        self.bytes_per_token = 4.0
        self.pauses: list[Pause] = []

    def __enter__(self):
        Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        for pause in self.pauses:
            pause.set()
        self.shutdown()
        self.server_close()

    def will(self, *script) -> None:
        self.script += script

    def next_turn(self, request: Request):
        if refusal := self._refusal(request):
            self.refused.append(request)
            return refusal
        self.requests.append(request)
        if not self.script:
            self.faults.append(f"the script has no turn for: {request.last}")
            return Refusal(400, "the script has ended")
        turn = self.script.pop(0)
        return turn(request) if callable(turn) else turn

    def _refusal(self, request: Request) -> Refusal | None:
        """The messages are those of Ollama 0.24."""
        name = request.body["model"]
        if fault := _fault(request, self.dialect.provider):
            self.faults.append(f"{fault}: {request.body['messages']}")
            return Refusal(400, fault)
        if request.schemas and "tools" not in self.capabilities:
            return Refusal(400, f"{name}:latest does not support tools")
        if request.body.get("think") and "thinking" not in self.capabilities:
            return Refusal(400, f'"{name}" does not support thinking')
        if self.dialect.provider == "ollama":
            context = min(request.body["options"].get("num_ctx", 4096), self.context_length)
            if request.body.get("truncate") is not False:
                self.faults.append("Ollama was left free to cut the prompt")
            if len(request.everything.encode()) / self.bytes_per_token > context:
                return Refusal(400, "the input length exceeds the context length")
        return None


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: ScriptedModel

    def log_message(self, *_) -> None:
        pass

    def handle(self) -> None:
        # A client that is interrupted hangs up in the middle of a stream.
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self) -> None:
        model = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not model.pulled:
            self._refuse(Refusal(404, f"model '{body['model']}' not found"))
        elif self.path == "/api/show" and model.dialect.provider == "ollama":
            about = {"general.architecture": "llama", "llama.context_length": model.context_length}
            self._reply(200, {"capabilities": model.capabilities, "model_info": about})
        elif self.path != model.dialect.path:
            model.faults.append(f"POST {self.path}")
            self._refuse(Refusal(404, "no such path"))
        else:
            match model.next_turn(Request(self.headers, body)):
                case Refusal() as refusal:
                    self._refuse(refusal)
                case bytes(recording):
                    self._stream(iter(recording.decode().splitlines(keepends=True)))
                case turn:
                    self._stream(model.dialect.stream(turn if isinstance(turn, list) else [turn]))

    def _refuse(self, refusal: Refusal) -> None:
        error = {"type": "invalid_request_error", "message": refusal.message}
        bodies = {
            "ollama": {"error": refusal.message},
            "openai": {"error": error},
            "anthropic": {"type": "error", "error": error},
        }
        self._reply(refusal.status, bodies[self.server.dialect.provider])

    def _reply(self, status: int, body: dict) -> None:
        encoded = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(encoded)))
        self.end_headers()
        self.wfile.write(encoded)

    def _stream(self, stream: turns.Stream) -> None:
        is_ollama = self.server.dialect.provider == "ollama"
        self.send_response(200)
        self.send_header(
            "Content-Type", "application/x-ndjson" if is_ollama else "text/event-stream"
        )
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for item in stream:
            if isinstance(item, HangUp):
                break
            if isinstance(item, Pause):
                self.server.pauses.append(item)
                item.wait()
                continue
            # Each character outside ASCII is split between two chunks.
            for chunk in re.split(rb"(?<=[\xc0-\xff])", item.encode()):
                self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        self.wfile.write(b"0\r\n\r\n")
