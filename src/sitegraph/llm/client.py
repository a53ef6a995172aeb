"""Ask one model, learning from its server's refusals what it can do."""

import re
from collections.abc import Callable
from typing import Self

import aiohttp
import msgspec
from aiohttp.http_exceptions import LineTooLong

from sitegraph.errors import ModelError
from sitegraph.llm.choice import Model
from sitegraph.llm.transport import StatusError, Transport, UnansweredError, read_all
from sitegraph.llm.wires import WIRES, Call, Format, Prompt, Reply
from sitegraph.settings import Settings

_TRIES = 6
_OTHER_LIMIT = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
_UNKNOWN_FIELD = re.compile(
    r"unsupported|not supported|unknown|unrecognized|extra_forbidden|not permitted", re.IGNORECASE
)
_ABOUT_FORMAT = re.compile(
    r"response_format|json_schema|json_object|output_config|structured|grammar|\bformat\b", re.IGNORECASE
)
_ABOUT_MODEL = re.compile(r"model.{0,80}(?:not.found|not.exist|invalid)|(?:invalid|unknown|valid) model", re.IGNORECASE)
_TOO_LONG = re.compile(r"context.(?:length|size|window)|too long|too many tokens", re.IGNORECASE)


class Client:
    def __init__(self, model: Model, settings: Settings, on_notice: Callable[[str], None] = lambda _: None) -> None:
        self._model = model
        self._settings = settings
        self._notice = on_notice
        self._wire = WIRES[model.preset.wire]
        self._formats = list(self._wire.formats)
        self._limit_field = model.preset.limit_field
        self._has_answered = False
        self._transport = Transport(
            model.url,
            model.key,
            model.key_advice,
            self._wire.headers(model.key),
            seconds=settings.model_timeout,
            max_wait=settings.max_wait,
            tries=_TRIES,
            lanes=settings.model_calls,
            public_only=model.public_only,
            on_wait=on_notice,
        )

    async def __aenter__(self) -> Self:
        await self._transport.__aenter__()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._transport.__aexit__()

    @property
    def format(self) -> Format:
        return self._formats[0]

    async def ask(self, prompt: Prompt, on_text: Callable[[str], None] = lambda _: None) -> Reply:
        """`on_text` gets all the text so far, each time that there is more.

        A refusal of this one prompt comes back as a reply that stopped with `too_long` or `refusal`.
        """
        settings = self._settings
        while True:
            its_format = self.format if prompt.schema else "plain"
            limit = settings.model_output_tokens
            call = Call(self._model.name, prompt, its_format, limit, self._limit_field, settings.model_temperature)
            try:
                reply = await self._send(call, on_text)
            except StatusError as error:
                if error.is_about_account or error.status not in (400, 404, 413, 422, 500, 501):
                    raise
                if error.status == 413 or _TOO_LONG.search(error.body):
                    return Reply("", "too_long", 0, 0, 0)
                if self._adapt(call, error):
                    continue
                if self._has_answered and error.status in (400, 422):
                    return Reply("", "refusal", 0, 0, 0)
                raise
            self._has_answered = True
            return reply

    def _adapt(self, call: Call, error: StatusError) -> bool:
        """Whether there is another way to ask. Each is tried once."""
        if call.limit_field in error.body and _UNKNOWN_FIELD.search(error.body):
            self._limit_field = _OTHER_LIMIT[self._model.preset.limit_field]
            return self._limit_field != call.limit_field
        # Some servers give no reason for refusing a schema.
        is_vague = error.status in (400, 422) and not (self._has_answered or _ABOUT_MODEL.search(error.body))
        if call.format == "plain" or not (is_vague or _ABOUT_FORMAT.search(error.body)):
            return False
        if call.format == self.format:
            self._formats.pop(0)
            way = "JSON mode" if self.format == "json" else "a plain prompt"
            self._notice(f"{self._model} refused the reply's format. Trying {way}.")
        return True

    async def _send(self, call: Call, on_text: Callable[[str], None]) -> Reply:
        def is_lasting(error: StatusError) -> bool:
            return error.status in (500, 501) and any(each.search(error.body) for each in (_ABOUT_FORMAT, _TOO_LONG))

        reply = Reply()
        async with self._transport.post(self._wire.path, self._wire.request(call), is_lasting) as body:
            if call.prompt.schema:
                self._read(await read_all(body), reply)
            else:
                await self._read_stream(body, reply, on_text)
        if not reply.stop:
            raise UnansweredError(f"{self._model.url} ended its answer before the model had finished.")
        return reply

    async def _read_stream(self, body: aiohttp.StreamReader, reply: Reply, on_text: Callable[[str], None]) -> None:
        """Server-sent events, JSON Lines, or one whole answer from a server that does not stream."""
        try:
            async for raw in body:
                line = raw.strip().removeprefix(b"data:").strip()
                if not line or line == b"[DONE]" or raw.startswith((b":", b"event:", b"id:", b"retry:")):
                    continue
                self._read(line if line.endswith(b"}") else line + await read_all(body), reply)
                on_text(reply.text)
                # A model that the server fails to stop must not fill the memory.
                if len(reply.text) > 16 * self._settings.model_output_tokens:
                    reply.stop = "length"
                    return
        except LineTooLong:
            raise self._strange() from None

    def _read(self, content: bytes, reply: Reply) -> None:
        try:
            message = msgspec.json.decode(content)
            # A gateway that has already sent its 200 can only report a failure in the body.
            if failure := message.get("error"):
                said = self._transport.scrubbed(str(failure))[:240]
                raise UnansweredError(f"{self._model.url} failed while it answered: {said}.")
            self._wire.read(message, reply)
        except ValueError, LookupError, TypeError, AttributeError, RecursionError:
            raise self._strange() from None
        reply.text = self._transport.scrubbed(reply.text)

    def _strange(self) -> ModelError:
        kind = UnansweredError if self._has_answered else ModelError
        return kind(
            f"{self._model.url} does not answer as {self._model.provider} does. Check the address and provider."
        )


def without_reasoning(text: str) -> str:
    """Some servers leave a model's reasoning in the text."""
    return text.partition("</think>")[2] if text.lstrip().startswith("<think>") else text
