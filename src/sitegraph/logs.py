"""The log of a server or a worker, on stderr: lines for people, or one JSON object a line."""

import logging
from datetime import UTC, datetime

import msgspec

from sitegraph.settings import Settings, without_secrets

_STANDARD = {*vars(logging.makeLogRecord({})), "message", "asctime", "color_message"}


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "message": _one_line(record.getMessage()),
            **{name: value for name, value in vars(record).items() if name not in _STANDARD},
        }
        if record.exc_info:
            entry["traceback"] = self.formatException(record.exc_info)
        return msgspec.json.encode(entry, enc_hook=str).decode()


class _Text(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        moment = datetime.fromtimestamp(record.created, UTC)
        return f"{moment:%Y-%m-%dT%H:%M:%SZ} {record.levelname.lower()}: {_one_line(record.message)}"


def _one_line(message: str) -> str:
    """A site's text must neither forge an entry nor reach the terminal as an escape sequence."""
    return "".join(each if each.isprintable() else " " for each in without_secrets(message))


def start_logging(settings: Settings) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Json() if settings.log_format == "json" else _Text())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("sitegraph").setLevel(logging.INFO)
    # A line for each request would bury the rest on a terminal.
    logging.getLogger("sitegraph.requests").disabled = settings.log_format != "json"
    # A worker says once that the database is away, where these would at each try.
    for name in ("procrastinate", "psycopg"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
