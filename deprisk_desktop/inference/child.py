"""The child's side of `worker`: read batches, work on every core, and reply in order."""

import os
import pickle
import queue
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, BinaryIO

from deprisk_desktop import process
from deprisk_desktop.domain.errors import explain
from deprisk_desktop.inference.machine import cores


def serve(requests: BinaryIO, replies: BinaryIO) -> None:
    pending: queue.SimpleQueue[Iterator[Any]] = queue.SimpleQueue()

    def accept() -> None:
        try:
            while True:
                pending.put(pool.map(work, pickle.load(requests)))
        finally:
            os._exit(0)  # the parent has gone, and its work with it

    try:
        make, threads = pickle.load(requests)
        work, pool = make(), ThreadPoolExecutor(threads or cores())
        threading.Thread(target=accept, daemon=True).start()
        while True:
            replies.write(pickle.dumps(list(pending.get())))
            replies.flush()
    except Exception as error:
        replies.write(pickle.dumps(explain(error)))
        replies.flush()
    finally:
        os._exit(1)


if __name__ == "__main__":
    process.harden()
    if sys.platform != "win32":
        os.nice(5)  # it keeps every core busy, and the window must come first
    reply_pipe = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that nothing a library prints can corrupt the replies
    serve(sys.stdin.buffer, reply_pipe)
