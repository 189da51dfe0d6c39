"""The process's one event loop. Async clients are bound to the loop that made them."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")

_GRACE_SECONDS = 30
_WAKE_SECONDS = 0.5
_starting = threading.Lock()
_died = threading.Event()
_loop: asyncio.AbstractEventLoop | None = None


class _Executor(ThreadPoolExecutor):
    def submit(self, work: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        """Python closes every pool once the main thread ends, while the loop still has work."""
        try:
            return super().submit(work, *args, **kwargs)
        except RuntimeError:
            done: Future[T] = Future()
            done.set_result(work(*args, **kwargs))
            return done


def _keep_running(loop: asyncio.AbstractEventLoop) -> None:
    """asyncio lets an exit that a task raises end the loop, and every later job would then hang.
    The task has it too, and so whoever waits for that.
    """
    try:
        while True:
            with suppress(SystemExit, KeyboardInterrupt):
                loop.run_forever()
    finally:
        _died.set()


def _background_loop() -> asyncio.AbstractEventLoop:
    global _loop
    with _starting:
        if _loop is None:
            _loop = asyncio.new_event_loop()
            _loop.set_default_executor(_Executor())
            threading.Thread(
                target=_keep_running, args=[_loop], name="greenroom-loop", daemon=True
            ).start()
        return _loop


def start(job: Coroutine[Any, Any, T]) -> Future[T]:
    """From any thread, without waiting."""
    return asyncio.run_coroutine_threadsafe(job, _background_loop())


def run(job: Coroutine[Any, Any, T]) -> T:
    """Wait, from any other thread, for a job. If interrupted, cancel it and let it clean up."""
    unwound = threading.Event()

    async def watched() -> T:
        try:
            return await job
        finally:
            unwound.set()

    future = start(watched())
    try:
        # A signal that another thread receives is handled only once the main thread wakes.
        while not wait([future], _WAKE_SECONDS).done:
            if _died.is_set():
                raise RuntimeError("The event loop has died. Its traceback is further up.")
        return future.result()
    finally:
        if future.cancel() and not _died.is_set():
            unwound.wait(_GRACE_SECONDS)


async def in_thread(work: Callable[[], T]) -> T:
    """Like `asyncio.to_thread`, but Ctrl-C need not wait for a long download to finish."""
    outcome: Future[T] = Future()

    def perform() -> None:
        if outcome.set_running_or_notify_cancel():
            try:
                outcome.set_result(work())
            except Exception as error:  # noqa: BLE001 - raised again in the waiting coroutine
                outcome.set_exception(error)

    threading.Thread(target=perform, daemon=True).start()
    return await asyncio.wrap_future(outcome)
