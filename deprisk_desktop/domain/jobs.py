"""How long work tells of its progress and learns that it should stop, whichever front started it."""

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from deprisk_desktop.domain.errors import CancelledError
from deprisk_desktop.domain.wording import duration


@dataclass(frozen=True)
class Progress:
    stage: str
    done: int
    total: int  # 0 where it is not known
    unit: str  # "bytes", or a plural such as "posts"


class Job:
    def __init__(self, listener: Callable[[Progress], None] | None = None) -> None:
        self._listener = listener
        self._cancelled = threading.Event()

    def cancel(self) -> None:
        """Safe to call from any thread."""
        self._cancelled.set()

    def check(self) -> None:
        if self._cancelled.is_set():
            raise CancelledError

    def report(self, stage: str, done: int = 0, total: int = 0, unit: str = "posts") -> None:
        if self._listener:
            self._listener(Progress(stage, done, total, unit))
        self.check()


class Pace:
    """Puts a job's progress into words, with its recent rate and the time left."""

    def __init__(self) -> None:
        self._stage = ""
        self._marks: deque[tuple[float, int]] = deque(maxlen=100)

    def describe(self, progress: Progress) -> str:
        if progress.stage != self._stage:
            self._stage = progress.stage
            self._marks.clear()
        if not progress.total:
            return ""
        now = time.monotonic()
        self._marks.append((now, progress.done))
        scale, unit = (1e6, "MB") if progress.unit == "bytes" else (1, progress.unit)
        words = f"{progress.done / scale:,.0f} of {progress.total / scale:,.0f} {unit}"
        then, done_then = self._marks[0]
        if now - then < 0.5 or progress.done <= done_then:
            return words
        rate = (progress.done - done_then) / (now - then)
        speed = f"{rate / scale:,.0f} {unit}/s" if rate >= 2 * scale else f"{60 * rate / scale:,.0f} {unit}/min"
        return f"{words}, {speed}, {duration((progress.total - progress.done) / rate)} left"
