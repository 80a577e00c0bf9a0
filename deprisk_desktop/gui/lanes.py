"""Work off the interface thread, so that the window never waits."""

from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal


class Lane(QObject):
    """One background thread. A new request with the same key replaces the last, whose result is dropped."""

    failed = Signal(object)  # the exception, where a request has no handler of its own
    _finished = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._pool = ThreadPoolExecutor(1)
        self._closed = False
        self._latest: dict[Hashable, Future[Any]] = {}
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def idle(self) -> bool:
        return not self._latest

    def request[T](
        self,
        key: Hashable,
        work: Callable[[], T],
        then: Callable[[T], object],
        otherwise: Callable[[BaseException], object] | None = None,
    ) -> None:
        """`then` and `otherwise` run on the interface thread."""
        if self._closed:  # a timer can still fire between closing and deletion
            return
        if replaced := self._latest.get(key):
            replaced.cancel()
        self._latest[key] = future = self._pool.submit(work)
        future.add_done_callback(lambda _: self._finished.emit((key, future, then, otherwise or self.failed.emit)))

    def close(self, finish: bool = False) -> None:
        """Waits for the work in hand or, to `finish`, for all of it; and delivers nothing more."""
        self._closed = True
        self._latest.clear()
        self._pool.shutdown(cancel_futures=not finish)

    def _deliver(self, outcome: tuple[Hashable, Future[Any], Callable[..., object], Callable[..., object]]) -> None:
        key, future, then, otherwise = outcome
        if self._latest.get(key) is future:
            del self._latest[key]
            if error := future.exception():
                otherwise(error)
            else:
                then(future.result())
