"""Long work that reports its progress, and that Ctrl-C interrupts.

An exception cannot leave a ctypes callback, and a signal's handler may raise one anywhere on the
main thread. So the work has a thread of its own, while the caller's thread waits and reports.
"""

import queue
import threading
from collections.abc import Callable
from typing import Any

from ._arguments import refusal

Progress = Callable[[float], object]
# It takes the finished fraction, and returns whether to go on.
Report = Callable[[float], bool]


def checked_progress(progress: Any) -> Progress:
    if progress is not None and not callable(progress):
        raise refusal("progress", "a function that takes the finished fraction", progress)
    return progress if progress is not None else lambda done: None


def part_of(progress: Progress, start: float, end: float) -> Progress:
    return lambda done: progress(start + done * (end - start))


def interruptibly(work: Callable[[Report], object], progress: Progress | None = None) -> None:
    """An exception on this thread is raised at once. The work then stops at its next report, and
    keeps all that it uses alive until then."""
    news: queue.SimpleQueue[float | BaseException | None] = queue.SimpleQueue()
    is_wanted = True

    def report(done: float) -> bool:
        news.put(done)
        return is_wanted

    def run() -> None:
        try:
            work(report)
            news.put(None)
        except BaseException as failure:
            news.put(failure)

    try:
        threading.Thread(target=run, name="weftstitch").start()
        while (item := news.get()) is not None:
            if isinstance(item, BaseException):
                raise item
            if progress:
                progress(item)
    finally:
        # A failure's traceback holds this frame, which must not hold the failure in turn.
        is_wanted, item = False, None
