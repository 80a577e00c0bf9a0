"""Fetch a pinned file from Hugging Face. Nothing else in the program opens a socket."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.library import offline
from deprisk_desktop.library.catalogue import Entry, PinnedFile
from deprisk_desktop.library.files import sha256_of

# Read when huggingface_hub is imported. Without them it makes requests of its own, and draws on the terminal.
os.environ |= {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_XET": "1", "HF_HUB_DISABLE_PROGRESS_BARS": "1"}

from huggingface_hub import errors, file_download, get_hf_file_metadata, hf_hub_url
from huggingface_hub.utils import logging

logging.set_verbosity_error()

PROXY_VARIABLES = ("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY")
PROXY_SIGN_IN = 407
LOOK_UP_SECONDS = 30  # it cannot be cancelled, so it must end soon, whatever the environment asks for
SMALL_BYTES = 5_000_000  # a vocabulary or a configuration, which needs no progress


def download(entry: Entry, file: PinnedFile, path: Path, by_hand: str, job: Job) -> None:
    """Leave the file at `path`, checked against its hash. An interrupted download goes on where it stopped.

    `by_hand` tells another way to get it. This low-level call sends no token, unlike `hf_hub_download`, and can resume.
    """
    if not path.exists() or path.stat().st_size < file.size:
        url = _url(entry.repository, file.name, entry.revision)
        with _explained(entry.title, by_hand), _ReportingFile(path, entry.title, file.size, job) as target:
            file_download.http_get(url, target, resume_size=target.tell(), expected_size=file.size)
    if sha256_of(path, job) != file.sha256:
        path.unlink()
        raise DepRiskError(
            f"{entry.title} could not be downloaded: {file.name} does not match its SHA-256 hash, and was discarded. "
            "Try once more, after any sign-in page of your network. If it fails again, its publisher has changed "
            "the file: update DepRisk, or choose another model."
        )


def look_up(repository: str, name: str, by_hand: str) -> tuple[str, PinnedFile]:
    """The revision that the hub now serves, and the file's size and hash there."""
    with _explained(name, by_hand):
        about = get_hf_file_metadata(_url(repository, name, "main"), token=False, timeout=LOOK_UP_SECONDS)
    if not (about.commit_hash and about.size and re.fullmatch(r"[0-9a-f]{64}", about.etag or "")):
        raise DepRiskError(f"The server gives no SHA-256 hash for {name}, so it could not be checked. {by_hand}")
    return about.commit_hash, PinnedFile(name, about.size, about.etag or "")


def _url(repository: str, name: str, revision: str) -> str:
    try:
        return hf_hub_url(repository, name, revision=revision, endpoint=os.environ.get("HF_ENDPOINT"))
    except errors.HFValidationError:
        raise DepRiskError(f'"{repository}" is not a repository. Write it like Qwen/Qwen3-4B-GGUF.') from None


@contextmanager
def _explained(title: str, by_hand: str) -> Iterator[None]:
    if offline.is_on():
        raise DepRiskError(f"{title} was not downloaded, since offline mode is on (`deprisk offline`). {by_hand}")
    try:
        yield
    except (errors.HTTPError, errors.OfflineModeIsEnabled) as error:
        raise DepRiskError(f"{title} could not be downloaded: {_cause(error)}. {by_hand}") from error
    except _TooLongError:
        pass  # it is another file, as its hash will show
    except OSError as error:
        if error.errno:  # with no number it is the library's check of the size, which the hash repeats
            raise


def _cause(error: Exception) -> str:
    """And what to do about it."""
    status = error.response.status_code if isinstance(error, errors.HfHubHTTPError) else None
    proxies = [name for name in PROXY_VARIABLES if os.environ.get(name) or os.environ.get(name.lower())]
    if isinstance(error, errors.OfflineModeIsEnabled):
        return "HF_HUB_OFFLINE is set, which forbids downloads"
    if isinstance(error, errors.GatedRepoError):
        return "its repository is gated, and DepRisk never signs in. Accept its terms on its page, in a browser"
    if isinstance(error, errors.RepositoryNotFoundError) or status in (401, 404):
        return "the hub has no such public file. Check the names; it may be private, or have been removed"
    if status == PROXY_SIGN_IN or type(error).__name__ == "ProxyError":
        return "the proxy refused the request. Ask your IT staff for its address and login, and set HTTPS_PROXY to them"
    if status:
        return f"the server answered with status {status}. Try later, or ask whether your network blocks huggingface.co"
    if "CERTIFICATE" in str(error):
        return (
            "the connection's certificate is not trusted, as happens when a proxy inspects traffic. "
            "Ask your IT staff for their certificate file, and set SSL_CERT_FILE to it"
        )
    check = f"the proxy in {proxies[0]}" if proxies else "the network, and set HTTPS_PROXY if it has a proxy"
    return f"the server could not be reached. Check {check}, and try again; what has arrived is kept"


class _TooLongError(Exception):
    pass


class _ReportingFile(io.BufferedWriter):
    def __init__(self, path: Path, title: str, size: int, job: Job) -> None:
        super().__init__(io.FileIO(path, "a"))
        self._stage, self._size, self._job = f"Downloading {title}", size, job

    def write(self, data: Any) -> int:
        written = super().write(data)
        if self.tell() > self._size:
            raise _TooLongError
        if self._size > SMALL_BYTES:
            self._job.report(self._stage, self.tell(), self._size, "bytes")
        return written
