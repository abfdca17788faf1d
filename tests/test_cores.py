"""Work that is shared among cores. Each test runs a program of its own, since the test runner may have threads."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import psutil
import pytest
from filelock import FileLock

_START = """
import os, sys, threading, time
from hugskill import cores
from hugskill.cores import on_all_cores
cores._cores = lambda: 2
parent = os.getpid()
def is_forked(seconds=9):
    return parent not in on_all_cores(lambda _: os.getpid(), range(9), seconds)
"""


def start(code, *arguments):
    command = [sys.executable, "-c", _START + dedent(code), *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, cwd=Path(__file__).parent.parent, text=True, start_new_session=True, **pipes)


def printed_by(code):
    out, errors = start(code).communicate(timeout=60)
    assert not errors
    return out.strip()


def test_results_come_in_order_from_other_processes():
    code = "print(list(on_all_cores(lambda n: n * n, range(999), 9)) == [n * n for n in range(999)], is_forked())"
    assert printed_by(code) == "True True"


@pytest.mark.parametrize(
    "code",
    [
        "print(is_forked(seconds=0.01))",
        "del os.fork; print(is_forked())",
        "threading.Thread(target=time.sleep, args=[60], daemon=True).start(); print(is_forked())",
        "os.fork = lambda: os.close(-1); print(is_forked())",
    ],
)
def test_work_stays_in_one_process_where_forking_does_not_pay_or_is_not_safe(code):
    assert printed_by(code) == "False"


def test_the_progress_bar_does_not_keep_work_to_one_core():
    code = """
        from hugskill.cli.output import progress
        sys.stderr = open(os.devnull, "w")
        sys.stderr.isatty = lambda: True
        print([is_forked() for _ in progress([1], "Working")])
    """
    assert printed_by(code) == "[True]"


def test_an_error_is_raised_at_its_item():
    code = """
        try:
            for result in on_all_cores(lambda n: 6 // (3 - n), range(999), 9):
                print(result, end=" ")
        except ZeroDivisionError:
            print("raised")
    """
    assert printed_by(code) == "2 3 6 raised"


def test_the_work_of_a_worker_that_dies_is_done_again():
    code = "print(list(on_all_cores(lambda n: os._exit(1) if n == 2 and os.getpid() != parent else n, range(6), 9)))"
    assert printed_by(code) == "[0, 1, 2, 3, 4, 5]"


@pytest.mark.parametrize("interrupt", [False, True])
def test_workers_end_with_their_parent_and_hold_no_lock(tmp_path, interrupt):
    code = """
        import signal
        from filelock import FileLock
        # A shell starts a background job with Ctrl-C ignored, and the tests may be such a job.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            with FileLock(sys.argv[1]):
                for _ in on_all_cores(time.sleep, [0, 0, 600, 600], 9):
                    print(flush=True)
        except KeyboardInterrupt:
            sys.exit(130)
    """
    program = start(code, tmp_path / "lock")
    program.stdout.readline()
    program.stdout.readline()
    workers = psutil.Process(program.pid).children()
    assert len(workers) == 2
    assert not [file for worker in workers for file in worker.open_files()]
    if interrupt:
        os.killpg(program.pid, signal.SIGINT)
    else:
        program.kill()
    assert program.communicate(timeout=60)[1] == ""
    assert program.returncode == (130 if interrupt else -signal.SIGKILL)
    with FileLock(tmp_path / "lock", timeout=0):
        pass
    _, left = psutil.wait_procs(workers, timeout=3)
    assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in left)
