"""The wire protocols: how each writes a request, and reads a reply or a piece of a streamed one."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol

from sitegraph.llm.presets import WireName

type Json = dict[str, Any]
type Format = Literal["schema", "json", "plain"]

ANTHROPIC_VERSION = "2023-06-01"
_OLLAMA_PROMPT_ROOM = 12288
"""The same for every call, as Ollama loads the model again when the context's size changes."""


class Prompt(NamedTuple):
    system: str
    user: str
    schema: Json | None = None
    """None asks for prose, which is streamed."""


class Call(NamedTuple):
    model: str
    prompt: Prompt
    format: Format
    limit: int
    limit_field: str
    temperature: float | None


@dataclass
class Reply:
    """Filled in as the server's answer arrives."""

    text: str = ""
    stop: str = ""
    """`end`, `length`, `refusal`, or `too_long` of the prompt. Empty until the server says."""
    input_tokens: int | None = None
    """With the cached ones. None if the server does not say."""
    cached_tokens: int = 0
    output_tokens: int | None = None
    usd: float | None = None
    """What the server says that it charged."""


class Wire(Protocol):
    path: str
    formats: tuple[Format, ...]
    """From the strictest down."""

    def headers(self, key: str) -> dict[str, str]: ...

    def request(self, call: Call) -> Json: ...

    def read(self, message: Json, reply: Reply) -> None:
        """Add a whole answer, or one event of a stream. Another shape raises LookupError or TypeError."""


def bearer(key: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {key}"} if key else {}


def _chat(call: Call) -> Json:
    messages = [{"role": "system", "content": call.prompt.system}, {"role": "user", "content": call.prompt.user}]
    return {"model": call.model, "messages": messages, "stream": call.prompt.schema is None}


def _temperature(call: Call) -> Json:
    """Newer models refuse any temperature, so none is sent unless the user set one."""
    return {} if call.temperature is None else {"temperature": call.temperature}


def _text_of(content: str | list[Json] | None) -> str:
    """Reasoning comes as parts of other types."""
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part["type"] == "text")
    return content or ""


class OpenAI:
    path = "chat/completions"
    formats: tuple[Format, ...] = ("schema", "json", "plain")
    headers = staticmethod(bearer)

    def request(self, call: Call) -> Json:
        request = _chat(call) | _temperature(call) | {call.limit_field: call.limit}
        if call.format == "schema":
            schema = {"name": "claims", "strict": True, "schema": call.prompt.schema}
            request["response_format"] = {"type": "json_schema", "json_schema": schema}
        elif call.format == "json":
            request["response_format"] = {"type": "json_object"}
        return request

    def read(self, message: Json, reply: Reply) -> None:
        for choice in message["choices"][:1]:
            said = choice.get("message") or choice.get("delta") or {}
            reply.text += _text_of(said.get("content"))
            finish = choice.get("finish_reason")
            if said.get("refusal") or finish == "content_filter":
                reply.stop = "refusal"
            elif (finish or "message" in choice) and not reply.stop:
                reply.stop = "end" if finish in ("stop", "eos", None) else "length"
        if usage := message.get("usage"):
            reply.input_tokens = int(usage["prompt_tokens"])
            reply.cached_tokens = int((usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0)
            # Some count reasoning only in the total, and bill it as output.
            beyond_input = int(usage.get("total_tokens") or 0) - reply.input_tokens
            reply.output_tokens = max(int(usage.get("completion_tokens") or 0), beyond_input)
            reply.usd = cost if isinstance(cost := usage.get("cost"), int | float) else None


class Anthropic:
    path = "messages"
    formats: tuple[Format, ...] = ("schema", "plain")

    def headers(self, key: str) -> dict[str, str]:
        return {"anthropic-version": ANTHROPIC_VERSION} | ({"x-api-key": key} if key else {})

    def request(self, call: Call) -> Json:
        request: Json = _chat(call) | _temperature(call) | {"max_tokens": call.limit}
        request["system"] = request["messages"].pop(0)["content"]
        if call.format == "schema":
            request["output_config"] = {"format": {"type": "json_schema", "schema": call.prompt.schema}}
        return request

    def read(self, message: Json, reply: Reply) -> None:
        if message["type"] == "message_start":
            message = message["message"]
        delta = message.get("delta") or {}
        reply.text += _text_of(message.get("content")) + delta.get("text", "")
        if stop := message.get("stop_reason") or delta.get("stop_reason"):
            reply.stop = {"end_turn": "end", "refusal": "refusal"}.get(stop, "length")
        usage = message.get("usage") or {}
        if usage.get("input_tokens") is not None:
            reply.cached_tokens = int(usage.get("cache_read_input_tokens") or 0)
            written = int(usage.get("cache_creation_input_tokens") or 0)
            reply.input_tokens = int(usage["input_tokens"]) + reply.cached_tokens + written
        if "output_tokens" in usage:
            reply.output_tokens = int(usage["output_tokens"])


class Ollama:
    """Its own protocol, since the OpenAI-compatible one cannot set the context and cuts a long prompt silently."""

    path = "api/chat"
    formats: tuple[Format, ...] = ("schema", "json", "plain")
    headers = staticmethod(bearer)

    def request(self, call: Call) -> Json:
        options = {"num_ctx": _OLLAMA_PROMPT_ROOM + call.limit, "num_predict": call.limit} | _temperature(call)
        request = _chat(call) | {"options": options, "think": False, "truncate": False, "shift": False}
        if call.format != "plain":
            request["format"] = call.prompt.schema if call.format == "schema" else "json"
        return request

    def read(self, message: Json, reply: Reply) -> None:
        reply.text += _text_of(message.get("message", {}).get("content"))
        if message["done"]:
            reply.stop = "end" if message.get("done_reason", "stop") == "stop" else "length"
            if "prompt_eval_count" in message:
                reply.input_tokens = int(message["prompt_eval_count"])
                reply.output_tokens = int(message.get("eval_count", 0))


WIRES: dict[WireName, Wire] = {"openai": OpenAI(), "anthropic": Anthropic(), "ollama": Ollama()}
