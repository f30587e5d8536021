"""Runs the tests of `bellows run` side by side, on one set of servers.

It tests the program that the build installs, or the one that BELLOWS_PROGRAM names. It needs
prometheus on PATH, and what `tests/kubernetes/server.sh install` provides.
"""

import argparse
import os
import signal
import sys
import tempfile
import time
import unittest
from collections.abc import Iterator
from contextlib import ExitStack
from multiprocessing.pool import ThreadPool
from pathlib import Path

from case import Case
from processes import REPOSITORY, run
from tenant import Servers

# They mostly wait.
AT_ONCE = 8


def cases(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for test in suite:
        yield from cases(test) if isinstance(test, unittest.TestSuite) else [test]


def passes(test: unittest.TestCase) -> bool:
    result, began = unittest.TestResult(), time.monotonic()
    test.run(result)
    passed = result.wasSuccessful()
    lines = [f"{'ok' if passed else 'FAILED':6} {time.monotonic() - began:5.1f} s  {test.id()}"]
    lines += [f"{failed}\n{trace}" for failed, trace in result.errors + result.failures]
    if not passed and isinstance(test, Case) and hasattr(test, "tenant"):
        for log in sorted(test.tenant.folder.glob("*.log")):
            lines += [f"-- The end of {log.name}:", *log.read_text().splitlines()[-30:]]
    print("\n".join(lines) + "\n", end="", flush=True)
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the tests with one of these in the name")
    parser.add_argument("--build", default=REPOSITORY / "build/release", help="what to install")
    parser.add_argument("--cmake", default="cmake")
    arguments = parser.parse_args()
    suite = unittest.TestSuite(unittest.TestLoader().discover(str(REPOSITORY / folder), "*_test.py")
                               for folder in ("tests/run", "tests/compat"))
    tests = [t for t in cases(suite) if any(word in t.id() for word in arguments.words or [""])]
    if not tests:
        parser.error("no test has such a name")
    alone = [test for test in tests if isinstance(test, Case) and test.alone]

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(
            tempfile.TemporaryDirectory(prefix="bellows-run-", ignore_cleanup_errors=True)))
        if program := os.environ.get("BELLOWS_PROGRAM"):
            Case.program = Path(program).resolve()
        else:
            run(arguments.cmake, "--install", arguments.build, "--prefix", folder / "installed")
            Case.program = folder / "installed/bin/bellows"
        Case.servers = Servers(stack, folder)
        # Unlike an executor's, these threads do not hold up an interrupt.
        with ThreadPool(AT_ONCE) as threads:
            results = threads.map(passes, [t for t in tests if t not in alone], chunksize=1)
        results += map(passes, alone)
    print(f"{sum(results)} of {len(results)} tests passed")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
