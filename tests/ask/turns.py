"""What a scripted model says in a turn, and how each kind of server would stream that.

A turn is a list of parts, or a single one. A plain string is text.
"""

import json
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from uuid import uuid4

INPUT_TOKENS, OUTPUT_TOKENS = 100, 7
SIGNATURE = "c2lnbmVk"


@dataclass
class Think:
    text: str


@dataclass
class Call:
    name: str
    # A string is sent as it is, so it need not be JSON.
    arguments: dict | str = field(default_factory=dict)

    @property
    def raw(self) -> str:
        if isinstance(self.arguments, str):
            return self.arguments
        return json.dumps(self.arguments, ensure_ascii=False)


class Pause(threading.Event):
    """The stream stops here until the test sets this."""


class OutOfTokens:
    """The turn ends properly, with the reason that it reached its length."""


class HangUp:
    """The stream ends here, without its last event."""


@dataclass
class Refusal:
    """A whole turn: an HTTP error."""

    status: int
    message: str


Stream = Iterator[str | Pause | HangUp]


def _tokens(text: str) -> list[str]:
    """Short enough to split every marker, such as `<think>`."""
    return [text[start : start + 3] for start in range(0, len(text), 3)]


def _has(parts: list, kind: type) -> bool:
    return any(isinstance(part, kind) for part in parts)


def _json(value: dict) -> str:
    return json.dumps(value, ensure_ascii=False)


def _call_id() -> str:
    return f"call_{uuid4().hex[:8]}"


def ollama(parts: list) -> Stream:
    def line(message: dict, done: bool = False, **rest) -> str:
        head = {"model": "scripted", "created_at": "2026-01-01T00:00:00Z"}
        message = {"role": "assistant", "content": "", **message}
        return _json({**head, "message": message, "done": done, **rest}) + "\n"

    calls = 0
    for part in parts:
        match part:
            case str():
                yield from (line({"content": token}) for token in _tokens(part))
            case Think(text):
                yield from (line({"thinking": token}) for token in _tokens(text))
            case Call(name, arguments):
                function = {"index": calls, "name": name, "arguments": arguments}
                yield line({"tool_calls": [{"id": _call_id(), "function": function}]})
                calls += 1
            case Pause() | HangUp():
                yield part
    reason = "length" if _has(parts, OutOfTokens) else "stop"
    yield line(
        {}, True, done_reason=reason, prompt_eval_count=INPUT_TOKENS, eval_count=OUTPUT_TOKENS
    )


def _chat_completion(parts: list, constant: dict, thinking: str, split) -> Stream:
    def event(**body) -> str:
        head = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1}
        return f"data: {_json({**head, 'model': 'scripted', **body})}\n\n"

    def delta(change: dict, reason: str | None = None) -> str:
        choice = {"index": 0, "delta": {**constant, **change}, "finish_reason": reason}
        return event(choices=[choice])

    if not constant:
        yield delta({"role": "assistant", "content": None})
    calls = 0
    for part in parts:
        match part:
            case str():
                yield from (delta({"content": token}) for token in _tokens(part))
            case Think(text):
                yield from (delta({thinking: token}) for token in _tokens(text))
            case Call(name):
                first, *rest = split(part.raw)
                opening = {"id": _call_id(), "type": "function"}
                pieces = [{**opening, "function": {"name": name, "arguments": first}}]
                pieces += [{"function": {"arguments": token}} for token in rest]
                yield from (delta({"tool_calls": [{"index": calls, **it}]}) for it in pieces)
                calls += 1
            case Pause() | HangUp():
                yield part
    yield delta({}, "length" if _has(parts, OutOfTokens) else "tool_calls" if calls else "stop")
    usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
    yield event(choices=[], usage={**usage, "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS})
    yield "data: [DONE]\n\n"


def ollama_v1(parts: list) -> Stream:
    constant = {"role": "assistant", "content": ""}
    return _chat_completion(parts, constant, "reasoning", lambda arguments: [arguments])


def llama_cpp(parts: list) -> Stream:
    return _chat_completion(parts, {}, "reasoning_content", _tokens)


def anthropic(parts: list) -> Stream:
    def event(kind: str, **body) -> str:
        return f"event: {kind}\ndata: {_json({'type': kind, **body})}\n\n"

    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": "scripted"}
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": 1}
    unfinished = {"content": [], "stop_reason": None, "stop_sequence": None, "usage": usage}
    yield event("message_start", message={**message, **unfinished})
    yield event("ping")
    index = 0
    for part in parts:
        match part:
            case str():
                block = {"type": "text", "text": ""}
                deltas = [{"type": "text_delta", "text": it} for it in _tokens(part)]
            case Think(text):
                block = {"type": "thinking", "thinking": "", "signature": ""}
                deltas = [{"type": "thinking_delta", "thinking": it} for it in _tokens(text)]
                deltas.append({"type": "signature_delta", "signature": SIGNATURE})
            case Call(name):
                block = {"type": "tool_use", "id": _call_id(), "name": name, "input": {}}
                deltas = [
                    {"type": "input_json_delta", "partial_json": it} for it in _tokens(part.raw)
                ]
            case Pause() | HangUp():
                yield part
                continue
            case _:
                continue
        yield event("content_block_start", index=index, content_block=block)
        yield from (event("content_block_delta", index=index, delta=it) for it in deltas)
        yield event("content_block_stop", index=index)
        index += 1
    finished = "tool_use" if _has(parts, Call) else "end_turn"
    reason = "max_tokens" if _has(parts, OutOfTokens) else finished
    ending = {"stop_reason": reason, "stop_sequence": None}
    yield event("message_delta", delta=ending, usage={"output_tokens": OUTPUT_TOKENS})
    yield event("message_stop")
