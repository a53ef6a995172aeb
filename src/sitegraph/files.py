"""Files: one that is written whole or not at all, one that a person writes, and a lock."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from io import BytesIO, TextIOWrapper
from pathlib import Path
from stat import S_IMODE
from typing import Any, Protocol

from sitegraph.errors import BusyError, UsageError


def write_whole(name: str, chunks: Iterable[bytes], durable: bool = False) -> None:
    """Write to stdout for `-`. A file is replaced only once all of it is written, so a failure loses nothing."""
    path = Path(name).resolve()
    if name == "-" or (path.exists() and not path.is_file()) or name.startswith("/dev/"):
        with open(sys.stdout.fileno() if name == "-" else name, "wb", closefd=name != "-") as stream:
            stream.writelines(chunks)
        return
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with draft.open("wb") as file:
            # A file that its owner made private stays so.
            with suppress(FileNotFoundError):
                draft.chmod(S_IMODE(path.stat().st_mode))
            file.writelines(chunks)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, name) from error
    finally:
        draft.unlink(missing_ok=True)


def read_text(path: Path) -> str:
    """The text of a file that a person wrote."""
    from json import detect_encoding

    try:
        data = path.read_bytes()
        # Notepad and PowerShell's `>` write byte order marks and UTF-16.
        return TextIOWrapper(BytesIO(data), detect_encoding(data)).read()
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error


def parse_toml(text: str, name: object) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{name} is not valid TOML: {error}.") from error


class TextFile(Protocol):
    """A text of the owner's. Its `str` names it in messages."""

    def read(self) -> str: ...

    def write(self, text: str) -> None: ...

    def adopt(self) -> None:
        """The owner has just named it on this host."""


@dataclass(frozen=True)
class LocalFile:
    path: Path
    may_lack: bool = False

    def __str__(self) -> str:
        return str(self.path)

    def read(self) -> str:
        return "" if self.may_lack and not self.path.exists() else read_text(self.path)

    def write(self, text: str) -> None:
        if text == (read_text(self.path) if self.path.exists() else ""):
            return
        try:
            write_whole(str(self.path), [text.encode()], durable=True)
        except OSError as error:
            raise UsageError(f"Cannot write {self.path}: {error.strerror}.") from error

    def adopt(self) -> None:
        """It is read from its path each time."""


@contextmanager
def exclusively(path: Path, refusal: BusyError, wait: float = 0) -> Iterator[None]:
    """Hold a lock that the operating system lets go when the process ends, however it ends."""
    from filelock import FileLock, Timeout

    lock = FileLock(path, timeout=wait)
    try:
        lock.acquire()
    except Timeout:
        raise refusal from None
    try:
        yield
    finally:
        lock.release()
