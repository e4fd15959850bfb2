"""Keep the event loop free: quick work is gathered into batches, and slow work goes to threads.

Nothing is monkey-patched, so threads and locks are the real ones. Under a server with no event
loop, such as Flask's test client, all of this simply blocks.
"""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

from gevent import Greenlet, get_hub, getcurrent
from gevent.event import Event
from gevent.hub import Waiter

from qner.entities import Entity
from qner.service.problems import Problem
from qner.tagger import Tagger

T = TypeVar("T")


def on_loop() -> bool:
    return isinstance(getcurrent(), Greenlet)


def after_this_turn(callback: Callable[[], object]) -> None:
    """Call back once every connection that has something to read has had its turn."""
    loop = get_hub().loop
    timer = loop.timer(0, priority=loop.MINPRI)

    def fire() -> None:
        timer.close()
        callback()

    timer.start(fire)


def give_way() -> None:
    """Let the other connections have a turn."""
    if on_loop():
        waiter = Waiter()
        after_this_turn(lambda: waiter.switch(None))
        waiter.get()


class Gatherer:
    """Tags the questions of one turn of the loop together, which shares out numpy's fixed costs.

    No question waits for company: a batch is whatever had already arrived.
    """

    def __init__(self, tagger: Tagger) -> None:
        self._tagger = tagger
        self._waiting: list[tuple[str, Waiter]] = []

    def tag(self, text: str) -> list[Entity]:
        if not on_loop():
            return self._tagger.tag(text)
        if not self._waiting:
            after_this_turn(self._answer)
        waiter = Waiter()
        self._waiting.append((text, waiter))
        entities = waiter.get()
        return self._tagger.tag(text) if entities is None else entities

    def _answer(self) -> None:
        waiting, self._waiting = self._waiting, []
        found: list[list[Entity]] | list[None]
        try:
            found = self._tagger.tag_batch([text for text, _ in waiting])
        except Exception:
            # Each tries again alone, so only the request at fault fails, and reports why.
            found = [None] * len(waiting)
        for (_, waiter), entities in zip(waiting, found, strict=True):
            waiter.switch(entities)


class Places:
    """Lets a number of jobs in at once, and refuses the rest."""

    def __init__(self, jobs: str, places: int) -> None:
        self._jobs, self._free = jobs, threading.Semaphore(places)

    def __enter__(self) -> None:
        if not self._free.acquire(blocking=False):
            raise Problem("busy", f"Too many {self._jobs} are in progress. Try again shortly.")

    def __exit__(self, *error: object) -> None:
        self._free.release()

    def check(self) -> None:
        """Refuse now if all are taken, before a large body is read for nothing."""
        with self:
            pass


class Lane:
    """One thread for one kind of slow job, so that no kind queues behind another."""

    def __init__(self, jobs: str, places: int) -> None:
        self.places = Places(jobs, places)
        self._thread = ThreadPoolExecutor(1, jobs)

    def run(self, job: Callable[[], T]) -> T:
        try:
            with self.places:
                future = self._thread.submit(copy_context().run, job)
                if on_loop():
                    loop, done = get_hub().loop, Event()
                    future.add_done_callback(lambda _: loop.run_callback_threadsafe(done.set))
                    done.wait()
                return future.result()
        finally:
            # An error's traceback holds this frame, and a cycle would keep the job's memory.
            future = job = None  # type: ignore[assignment]
