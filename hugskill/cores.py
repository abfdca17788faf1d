"""Share slow work among the cores of the machine."""

import gc
import os
import signal
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, NoReturn, TypeVar, cast

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

T = TypeVar("T")
R = TypeVar("R")

_SECONDS_FOR_A_WORKER = 0.1
_MOST_WORKERS = 4
_BATCHES_FOR_A_WORKER = 64


def on_all_cores(work: Callable[[T], R], items: Sequence[T], seconds: float) -> Iterator[R]:
    """Yield `work(item)` for each item, in order. `seconds` is a guess at how long one core would take for them all.

    The work goes to forked processes if there is enough of it. It stays in this process where there is no fork, or
    where another thread runs, since a fork would copy that thread's locks and nothing would free them.

    `work` may be a closure, but its results must pickle. What it changes in memory may be lost, and it cannot use a
    file that is open already. Where it raises an error, or its process dies, this process does that work again.
    """
    workers = min(_cores(), _MOST_WORKERS, len(items), int(seconds / _SECONDS_FOR_A_WORKER))
    if workers < 2 or not hasattr(os, "fork") or threading.active_count() > 1:
        yield from map(work, items)
        return
    size = max(1, len(items) // (workers * _BATCHES_FOR_A_WORKER))
    batches = [items[start : start + size] for start in range(0, len(items), size)]
    answers = _answers(lambda number: [work(item) for item in batches[number]], len(batches), workers)
    try:
        for batch, answer in zip(batches, answers, strict=True):
            yield from map(work, batch) if answer is None else answer
    finally:
        answers.close()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _answers(job: Callable[[int], R], jobs: int, workers: int) -> Generator[R | None, None, None]:
    """Yield the result of each numbered job in order, or None for a job that no worker has finished."""
    from multiprocessing.connection import Pipe, wait

    waiting = iter(range(jobs))
    given: dict[Connection, list[int]] = {}
    done: dict[int, R] = {}

    def give(line: "Connection") -> None:
        if (number := next(waiting, None)) is not None:
            given[line].append(number)
            with suppress(OSError):
                line.send(number)

    with ExitStack() as stack:
        lifeline, _held = map(stack.enter_context, Pipe(duplex=False))
        with suppress(OSError):
            for _ in range(workers):
                ours, theirs = map(stack.enter_context, Pipe())
                with theirs:
                    _fork(job, theirs, lifeline, stack)
                given[ours] = []
        # A worker has its next job at hand, so that it does not wait for this process.
        for line in [*given, *given]:
            give(line)
        for number in range(jobs):
            while any(number in numbers for numbers in given.values()):
                for line in cast("list[Connection]", wait(list(given))):
                    try:
                        result = line.recv()
                    except (EOFError, OSError):
                        del given[line]
                    else:
                        done[given[line].pop(0)] = result
                        give(line)
            yield done.pop(number, None)


def _fork(job: Callable[[int], object], line: "Connection", lifeline: "Connection", stack: ExitStack) -> None:
    """Start a worker, which is ended when `stack` closes. Ctrl-C is held back until both processes are ready for it."""
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        if not (pid := os.fork()):
            _serve(job, line, lifeline)
        stack.callback(_end, pid)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _end(pid: int) -> None:
    with suppress(ProcessLookupError, ChildProcessError):
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)


def _serve(job: Callable[[int], object], line: "Connection", lifeline: "Connection") -> NoReturn:
    """Do jobs as a worker. It never returns to its caller's code, and ends in silence whatever happens."""
    try:
        # A collection would write to every inherited object, and so copy the memory that is shared with the parent.
        gc.freeze()
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})
        _let_go_of_files(but={line.fileno(), lifeline.fileno()})
        threading.Thread(target=_die_with_parent, args=(lifeline,), daemon=True).start()
        while True:
            line.send(job(line.recv()))
    finally:
        os._exit(0)


def _let_go_of_files(but: set[int]) -> None:
    """Point inherited files at nothing, so that a worker holds no lock or pipe of its parent's."""
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in set(map(int, os.listdir("/dev/fd"))) - but - {nothing}:
        os.dup2(nothing, descriptor, inheritable=descriptor <= 2)


def _die_with_parent(lifeline: "Connection") -> None:
    """End this worker when the other end of the pipe closes. Only the parent holds that end, and it never writes."""
    os.read(lifeline.fileno(), 1)
    os._exit(0)
