"""Run a model in a child process, so that a crash or a full memory costs only the batches in flight.

The child is a fresh interpreter that is sent text and returns numbers. It never sees the key or the passphrase.
"""

import contextlib
import functools
import os
import pickle
import queue
import re
import subprocess
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from itertools import islice
from typing import Any

from deprisk_desktop import process
from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.jobs import Job

BATCHES_IN_FLIGHT = 3  # the child always has work while the parent stores results
ATTEMPTS = 3
# llama.cpp's threads wait for each other by spinning. Beside any other busy program, long spins cost most of the time.
THREAD_SETTINGS = {"OPENBLAS_NUM_THREADS": "1", "GOMP_SPINCOUNT": "3000"}
_WINDOWS_FLAGS = ("CREATE_NO_WINDOW", "BELOW_NORMAL_PRIORITY_CLASS")


def map_in_child[Tag](
    make: Callable[[], Callable[[Any], Any]], batches: Iterable[tuple[Tag, list[Any]]], job: Job, threads: int = 0
) -> Generator[tuple[Tag, list[Any]]]:
    """Apply the function that `make` builds in the child to each item, by default on all cores. Tags stay here.

    Results come in order. A child that dies is replaced, and its batches are sent again.
    """
    waiting = iter(batches)
    sent: deque[tuple[Tag, list[Any]]] = deque(islice(waiting, BATCHES_IN_FLIGHT))
    deaths = 0
    while sent:
        with contextlib.closing(_Child(make, threads)) as child:
            for _, items in sent:
                child.send(items)
            while sent and (results := child.receive(job)) is not None:
                deaths = 0
                for batch in islice(waiting, 1):
                    sent.append(batch)
                    child.send(batch[1])
                yield sent.popleft()[0], results
        deaths += 1
        if sent and deaths == ATTEMPTS:
            raise DepRiskError(
                f"The model's process stopped {ATTEMPTS} times in a row (exit code {child.exit_code}). All results so "
                "far are saved. Close other programs to free memory and try again; `deprisk doctor` checks the engine."
            )


def call_in_child[T](function: Callable[[], T], job: Job) -> T:
    ((_, (result,)),) = map_in_child(functools.partial(_constant, function), [(None, [None])], job)
    return result


@contextlib.contextmanager
def conversation(make: Callable[[], Callable[[Any], Any]], job: Job) -> Iterator[Callable[[Any], Any]]:
    """For calls that each depend on the last, and so on one child, which cannot be replaced."""
    with contextlib.closing(_Child(make, threads=1)) as child:

        def ask(item: object) -> Any:
            child.send([item])
            if (results := child.receive(job)) is None:
                raise DepRiskError("The model's process stopped. Close other programs to free memory, and try again.")
            return results[0]

        yield ask


def _constant[T](function: Callable[[], T]) -> Callable[[object], T]:
    return lambda _: function()


class _Child:
    def __init__(self, make: Callable[[], object], threads: int) -> None:
        environment = {
            name: value for name, value in os.environ.items() if not re.fullmatch("DEPRISK_.*(PASSPHRASE|KEY)", name)
        }
        self._process = subprocess.Popen(
            process.command_for("deprisk_desktop.inference.child"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment | THREAD_SETTINGS,
            start_new_session=True,  # Ctrl+C is for the parent to handle
            creationflags=sum(getattr(subprocess, name, 0) for name in _WINDOWS_FLAGS),
        )
        self._requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._replies: queue.SimpleQueue[Any] = queue.SimpleQueue()
        # Pipes block, so threads tend them and the caller stays free to notice a cancellation.
        self._threads = [threading.Thread(target=tend, daemon=True) for tend in (self._write, self._read)]
        for thread in self._threads:
            thread.start()
        self.send((make, threads))

    @property
    def exit_code(self) -> int | None:
        return self._process.returncode

    def send(self, message: object) -> None:
        self._requests.put(message)

    def receive(self, job: Job) -> list[Any] | None:
        """The next batch's results, or None if the child has died."""
        while True:
            job.check()
            with contextlib.suppress(queue.Empty):
                reply = self._replies.get(timeout=0.05)
                if isinstance(reply, str):
                    raise DepRiskError(reply)
                return reply

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._requests.put(None)
        for thread in self._threads:
            thread.join()

    def _write(self) -> None:
        assert self._process.stdin
        with contextlib.suppress(OSError), self._process.stdin as pipe:
            for message in iter(self._requests.get, None):
                pickle.dump(message, pipe)
                pipe.flush()

    def _read(self) -> None:
        assert self._process.stdout
        with contextlib.suppress(EOFError, pickle.UnpicklingError), self._process.stdout as pipe:
            while True:
                self._replies.put(pickle.load(pipe))
        self._replies.put(None)
