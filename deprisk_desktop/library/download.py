"""Fetch a pinned file from Hugging Face. Nothing else in the program opens a socket."""

import io
import os
from pathlib import Path
from typing import Any

from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.library.catalogue import EncoderEntry, PinnedFile, sha256_of

# Read when huggingface_hub is imported. Without them it makes requests of its own, and draws on the terminal.
os.environ |= {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_XET": "1", "HF_HUB_DISABLE_PROGRESS_BARS": "1"}

from huggingface_hub import file_download, hf_hub_url
from huggingface_hub.errors import HfHubHTTPError, HTTPError
from huggingface_hub.utils import logging

logging.set_verbosity_error()


def download(entry: EncoderEntry, file: PinnedFile, folder: Path, job: Job) -> None:
    """Leave the file in `folder`, checked against its hash. An interrupted download goes on where it stopped.

    This low-level call sends no token, unlike `hf_hub_download`, and can resume.
    """
    path = folder / file.name
    if not path.exists() or path.stat().st_size < file.size:
        url = hf_hub_url(entry.repository, file.name, revision=entry.revision, endpoint=os.environ.get("HF_ENDPOINT"))
        try:
            with _ReportingFile(path, file.size, job) as target:
                file_download.http_get(url, target, resume_size=target.tell(), expected_size=file.size)
        except HfHubHTTPError as error:
            status = error.response.status_code
            raise _failed(entry, folder, f"the server answered with status {status}") from error
        except HTTPError as error:
            raise _failed(entry, folder, "the server could not be reached") from error
        except OSError as error:
            if error.errno:  # with no number it is the library's check of the size, which the hash repeats
                raise
    if sha256_of(path) != file.sha256:
        path.unlink()
        raise _failed(entry, folder, f"{file.name} does not match its SHA-256 hash, and was discarded")


def _failed(entry: EncoderEntry, folder: Path, cause: str) -> DepRiskError:
    names = " and ".join(file.name for file in entry.files)
    return DepRiskError(
        f"The starter model could not be downloaded: {cause}. Check the network and any proxy, and try again. "
        f"On a computer with no network, copy {names} from huggingface.co/{entry.repository} into {folder}."
    )


class _ReportingFile(io.BufferedWriter):
    def __init__(self, path: Path, size: int, job: Job) -> None:
        super().__init__(io.FileIO(path, "a"))
        self._size, self._job = size, job

    def write(self, data: Any) -> int:
        written = super().write(data)
        self._job.report("Downloading the starter model", self.tell(), self._size, "bytes")
        return written
