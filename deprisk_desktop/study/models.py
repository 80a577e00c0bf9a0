"""Get the starter model ready to rate on this computer."""

import functools
from collections.abc import Callable

from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.inference import machine
from deprisk_desktop.library import installed
from deprisk_desktop.library.catalogue import EncoderEntry, starter
from deprisk_desktop.raters.encoder_rater import EncoderRater
from deprisk_desktop.raters.head import Head


def find_model(name: str) -> EncoderEntry:
    if name not in (starter().name, starter().repository, starter().repository.rpartition("/")[2]):
        raise DepRiskError(f'There is no model "{name}". This version has one: {starter().name}.')
    return starter()


def download_needed() -> int:
    """The bytes that labelling would first have to fetch."""
    return installed.missing_bytes(starter())


def weight_type_here(entry: EncoderEntry, job: Job) -> str:
    """BF16 is half as fast again as Q8_0 where the processor has instructions for it, and slow elsewhere."""
    return installed.installed_type(entry) or ("BF16" if "AVX512_BF16" in machine.engine_build(job) else "Q8_0")


def rater_maker(entry: EncoderEntry, weight_type: str, job: Job) -> Callable[[], EncoderRater]:
    """For the child process. The model is fetched and converted first, if need be."""
    head = Head.load(entry.head)
    if head.encoder != entry.identity:
        raise DepRiskError("The starter model's head does not belong to its encoder. Reinstall DepRisk.")
    return functools.partial(EncoderRater, installed.install(entry, weight_type, job), head)
