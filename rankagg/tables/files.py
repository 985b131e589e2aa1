"""Bytes in and out: size limits, gzip, streams, and writes that are whole or not at all."""

import hashlib
import io
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import IO, TypeAlias, cast

from rankagg.errors import InputError, TooLargeError

PathLike: TypeAlias = str | os.PathLike[str]
Progress: TypeAlias = Callable[[str, int, int], object]
"""Called with what is being done, how much of it is, and how much there is."""

WORKBOOKS = (".xlsx", ".xlsm")

MAX_BYTES = 1 << 30
"""The largest file that is read, after unpacking."""

_FIRST_CHUNK, _CHUNK = 1 << 16, 1 << 24
"""Reads double in size, since making room for a large one is slower than reading a small file."""

_LOOK_AHEAD_AT = 8 * _CHUNK


@dataclass
class InputFile:
    """A file or folder, or standard input for `-`. Nothing is read until it is asked for."""

    path: PathLike
    encoding: str | None = None
    progress: Progress = field(default=lambda *_: None)

    @cached_property
    def data(self) -> bytes:
        """Its content, unpacked if its name ends in `.gz`."""
        return read_bytes(self.path)

    @cached_property
    def text(self) -> str:
        """Its text: Unicode, with or without a byte order mark, unless `encoding` is given."""
        try:
            return self.data.decode(self.encoding or json.detect_encoding(self.data))
        except (UnicodeError, LookupError) as error:
            raise InputError(
                f"{self.path}: its encoding is not {self.encoding or 'UTF-8'} ({error}). "
                "Save it as UTF-8, or name its encoding, as in --encoding cp1252"
            ) from error

    @cached_property
    def head(self) -> str:
        """The start of its text, even if it is not valid text."""
        start = self.data[:20_000]
        return start.decode(json.detect_encoding(start), "replace").replace("\r", "\n")

    @property
    def is_folder(self) -> bool:
        """Whether it is a folder."""
        return self.path != "-" and Path(self.path).is_dir()

    @cached_property
    def json_files(self) -> list[Path]:
        """A folder's JSON files, unfinished downloads too, at any depth and in order of path."""
        return sorted(Path(self.path).rglob("[!.]*.[jJ][sS][oO][nN]*"))

    @cached_property
    def sha256(self) -> str:
        """The digest of its bytes as stored, or of a folder's JSON files end to end."""
        if not self._streams and ("data" in vars(self) or not self.is_folder):
            return hashlib.sha256(self.data).hexdigest()
        digest = hashlib.sha256()
        for path in self.json_files if self.is_folder else [Path(self.path)]:
            with path.open("rb") as file:
                hashlib.file_digest(file, lambda: digest)
        return digest.hexdigest()

    def chunks(self) -> Iterator[bytes]:
        """Its content in pieces, of which a file on disk keeps only one in memory."""
        if not self._streams:
            yield self.data
            return
        size, done = Path(self.path).stat().st_size, 0
        for chunk in _chunks(self.path):
            yield chunk
            done += len(chunk)
            self.progress("Reading", done, max(done, size))

    @property
    def _streams(self) -> bool:
        """Whether it is a file on disk whose stored bytes are not in memory."""
        return ("data" not in vars(self) or _is_packed(self.path)) and _is_on_disk(self.path)


def suffix_of(path: PathLike) -> str:
    """The suffix that names a file's format, in lower case and without `.gz`."""
    return os.path.splitext(os.fspath(path).lower().removesuffix(".gz"))[1]  # noqa: PTH122


def read_bytes(path: PathLike) -> bytes:
    """A file's content, unpacked if its name ends in `.gz`. `-` is standard input."""
    stored = Path(path).stat().st_size if _is_on_disk(path) else _FIRST_CHUNK
    return b"".join(_chunks(path, min(stored + 1, _LOOK_AHEAD_AT)))


def read_text(path: PathLike, encoding: str | None = None) -> str:
    """The text of an `InputFile`."""
    return InputFile(path, encoding).text


def _chunks(path: PathLike, wanted: int = _FIRST_CHUNK) -> Iterator[bytes]:
    size = 0
    try:
        with _opened(path) as file:
            while chunk := file.read(wanted):
                looks_ahead = size < _LOOK_AHEAD_AT <= size + len(chunk)
                size += len(chunk)
                if size > MAX_BYTES or (looks_ahead and _runs_past_limit(path)):
                    raise TooLargeError(f"{path}: it holds more than the limit of 1 GiB")
                yield chunk
                if len(chunk) < wanted:
                    break
                wanted = min(size, _CHUNK)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from error


def _is_on_disk(path: PathLike) -> bool:
    """Whether it can be read twice, as a pipe cannot."""
    return path != "-" and Path(path).is_file()


def _is_packed(path: PathLike) -> bool:
    return os.fspath(path).lower().endswith(".gz")


def _opened(path: PathLike) -> AbstractContextManager[IO[bytes]]:
    if path == "-":
        return nullcontext(sys.stdin.buffer if sys.stdin else io.BytesIO())
    return _unpacked(path) if _is_packed(path) else open(path, "rb", 4096)  # noqa: PTH123


@contextmanager
def _unpacked(path: PathLike) -> Iterator[IO[bytes]]:
    from isal import igzip, igzip_lib

    try:
        with igzip.open(path) as file:  # type: ignore[no-untyped-call]
            yield cast(IO[bytes], file)
    except (EOFError, igzip_lib.IsalError) as error:  # type: ignore[misc]
        raise InputError(f"{path}: {error}") from error


def _runs_past_limit(path: PathLike) -> bool:
    """Look for a byte past the limit, and keep none before it."""
    if not _is_on_disk(path):
        return False
    with _opened(path) as file:
        file.seek(MAX_BYTES)
        return bool(file.read(1))


def descriptor_of(path: PathLike) -> int | None:
    """The open file that `-`, `/dev/stdout`, `/dev/fd/3` or a link to such a name stands for."""
    if path == "-":
        return 1
    link = Path(path)
    for _ in range(40):  # Links may run in a circle.
        if link.name.isdecimal() and link.parent.resolve() == Path("/dev/fd").resolve():
            return int(link.name)
        if link.is_symlink():
            link = link.parent / link.readlink()
    return None


def is_stream(path: PathLike) -> bool:
    """Whether an output is an open file, a pipe or a device. These are never replaced."""
    special = Path(path).exists() and not (Path(path).is_file() or Path(path).is_dir())
    return special or descriptor_of(path) is not None


def output_suffix(path: PathLike, default: str) -> str:
    """The suffix of an output, or `default` for a stream whose name has none."""
    return suffix_of(path) or (default if is_stream(path) else "")


def check_output(
    path: PathLike | None, suffixes: Sequence[str], inputs: Iterable[PathLike]
) -> None:
    """Refuse, before the work is done, an output that cannot be written or would erase an input."""
    if path is None:
        return
    if suffixes and output_suffix(path, suffixes[0]) not in suffixes:
        raise InputError(f"{path}: the name must end in one of {', '.join(suffixes)}")
    if is_stream(path):
        return
    target = Path(path)
    if not target.parent.is_dir():
        raise InputError(f"{path}: there is no such folder")
    if target.is_dir():
        raise InputError(f"{path} is a folder: give the name of a file")
    if not os.access(target.resolve().parent, os.W_OK):
        raise InputError(f"{path}: its folder cannot be written to")
    sources = [Path("/dev/stdin" if one == "-" else one) for one in inputs]
    if target.exists() and any(one.exists() and one.samefile(target) for one in sources):
        raise InputError(f"{path} is an input, and would be lost: choose another name")


@contextmanager
def writing(path: PathLike) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only if the block succeeds, or else a stream to add to.

    `-` is standard output. A name that ends in `.gz` is packed.
    """
    with _target(path) as file:
        if _is_packed(path):
            import gzip

            with gzip.GzipFile("", "wb", compresslevel=4, fileobj=file) as packed:
                yield cast(IO[bytes], packed)
        else:
            yield file


@contextmanager
def _target(path: PathLike) -> Iterator[IO[bytes]]:
    descriptor = descriptor_of(path)
    if descriptor == 1:
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif descriptor is not None:
        with os.fdopen(descriptor, "wb", closefd=False) as file:
            yield file
    else:
        with Path(path).open("wb") if is_stream(path) else _draft(path) as file:
            yield file


@contextmanager
def _draft(path: PathLike) -> Iterator[IO[bytes]]:
    target = Path(path).resolve()
    draft = target.with_name(f".{os.urandom(4).hex()}.{target.name[-50:]}")
    try:
        draft.touch(exist_ok=False)
        if target.exists():
            draft.chmod(target.stat().st_mode)
        with draft.open("wb") as file:
            yield file
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), os.fspath(path)) from error
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: PathLike, text: str) -> None:
    """Write UTF-8 text, as `writing` does."""
    with writing(path) as file:
        file.write(text.encode())
