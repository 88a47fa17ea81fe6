"""Downloading published files and verifying their checksums."""

import hashlib
import http.client
import re
import tarfile
import urllib.request
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from lzma import LZMAError
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import IO, Any
from urllib.error import HTTPError

from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from srl_syntax.common.files.reading import open_binary
from srl_syntax.errors import FileError

MAX_ATTEMPTS = 4
_FIRST_RETRY_SECONDS = 1
_TIMEOUT_SECONDS = 60
_TRANSIENT_CLIENT_ERRORS = (http.HTTPStatus.REQUEST_TIMEOUT, http.HTTPStatus.TOO_MANY_REQUESTS)
_READ_ERRORS = (
    *(OSError, EOFError, http.client.HTTPException),
    *(tarfile.TarError, zipfile.BadZipFile, zlib.error, LZMAError),
)


@dataclass(frozen=True)
class Resource:
    """A published file, or selected members of a published archive.

    Attributes:
        url: The download location.
        local_names: Glob patterns that find a copy under `--source`.
        sha256: The file's hash or, for an archive, `compute_digest` of its selected members. GitHub
            generates its archives on request, so their bytes have no stable checksum.
        members: For an archive, a regular expression that selects members. Its group is the name
            under which a member is returned.
        prefix: Prepended to each name, to distinguish two releases of the same files.
    """

    url: str
    local_names: tuple[str, ...]
    sha256: str
    members: str | None = None
    prefix: str = ""


def compute_digest(files: Mapping[str, bytes]) -> str:
    """Return one SHA-256 hash of the names and the contents of `files`."""
    lines = (f"{hashlib.sha256(files[name]).hexdigest()}  {name}\n" for name in sorted(files))
    return hashlib.sha256("".join(lines).encode()).hexdigest()


def fetch_resource(resource: Resource, source: Path | None = None) -> dict[str, bytes]:
    """Return the verified files of `resource` by name, from its URL or a copy under `source`."""
    if source is not None:
        return _read_verified(resource, _find_local_copy(resource, source))
    retrying = Retrying(
        retry=retry_if_exception(_is_transient),
        stop=stop_after_attempt(MAX_ATTEMPTS),
        wait=wait_exponential(_FIRST_RETRY_SECONDS),
        reraise=True,
    )
    return retrying(_read_verified, resource, resource.url)


def _is_transient(error: BaseException) -> bool:
    """Whether another attempt may succeed. A wrong digest may come from a truncated response."""
    if isinstance(cause := error.__cause__, HTTPError):
        return cause.code >= 500 or cause.code in _TRANSIENT_CLIENT_ERRORS
    return isinstance(error, FileError)


def _read_verified(resource: Resource, origin: str | Path) -> dict[str, bytes]:
    """Read `resource` from the URL or local file `origin`, and check its digest."""
    try:
        with _open_url(origin) if isinstance(origin, str) else open_binary(origin) as stream:
            if resource.members is None:
                content = stream.read()
                files = {resource.url.rpartition("/")[2]: content}
                digest = hashlib.sha256(content).hexdigest()
            else:
                files = dict(_extract_members(stream, str(origin), re.compile(resource.members)))
                digest = compute_digest(files)
    except _READ_ERRORS as error:
        message = f"could not be fetched ({error}); try again, or give local copies with --source"
        raise FileError(origin, None, message) from error
    if digest != resource.sha256:
        message = f"is not the published data: its SHA-256 is {digest}, not {resource.sha256}"
        raise FileError(origin, None, message)
    return {resource.prefix + name: content for name, content in files.items()}


def _find_local_copy(resource: Resource, source: Path) -> Path:
    for pattern in resource.local_names:
        if paths := sorted(source.rglob(pattern)):
            return paths[0]
    names = " or ".join(resource.local_names)
    raise FileError(source, None, f"has no file {names}, a copy of {resource.url}")


@contextmanager
def _open_url(url: str) -> Iterator[IO[bytes]]:
    from tqdm import tqdm

    with urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
        name = url.rpartition("/")[2][-30:]
        with tqdm.wrapattr(response, "read", total=response.length, desc=name) as stream:
            yield stream


def _extract_members(
    stream: Any, origin: str, member_pattern: re.Pattern[str]
) -> Iterator[tuple[str, bytes]]:
    """Yield the name and the content of each archive member that matches `member_pattern`."""
    if origin.endswith(".zip"):
        # A zip file's index is at its end, so it cannot be streamed.
        with TemporaryFile() as copy:
            copyfileobj(stream, copy)
            with zipfile.ZipFile(copy) as archive:
                for name in archive.namelist():
                    if match := member_pattern.fullmatch(name):
                        yield match[1], archive.read(name)
        return
    with tarfile.open(fileobj=stream, mode="r|*") as tar:
        for member in tar:
            if member.isfile() and (match := member_pattern.fullmatch(member.name)):
                file = tar.extractfile(member)
                assert file is not None
                yield match[1], file.read()
