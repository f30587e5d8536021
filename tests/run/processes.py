"""Starts processes that cannot outlive this one, and waits for conditions."""

import os
import subprocess
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

REPOSITORY = Path(__file__).resolve().parents[2]
PATIENCE_SECONDS = 90

T = TypeVar("T")


def wait_for(what: str, probe: Callable[[], T | None], seconds: float = PATIENCE_SECONDS) -> T:
    """Returns the first answer of `probe` that is true."""
    deadline = time.monotonic() + seconds
    while not (answer := probe()):
        if time.monotonic() > deadline:
            raise AssertionError(f"waited in vain for {what}")
        time.sleep(0.1)
    return answer


def _tethered(command: tuple[str | Path, ...]) -> list[str | Path]:
    # The kernel kills it when the thread that started it ends, however that comes about.
    return ["setpriv", "--pdeathsig", "KILL", *command]


def _environment(more: Mapping[str, str]) -> dict[str, str]:
    # Nothing may find the developer's own cluster.
    return {k: v for k, v in os.environ.items() if not k.startswith("KUBE")} | dict(more)


def start(*command: str | Path, log: Path) -> subprocess.Popen[bytes]:
    with log.open("ab") as output:
        return subprocess.Popen(_tethered(command), env=_environment({}),
                                stdin=subprocess.DEVNULL, stdout=output, stderr=output)


def run(*command: str | Path, expect: int | None = 0,
        environment: Mapping[str, str] = {}) -> subprocess.CompletedProcess[str]:
    """Runs it to its end. `stdout` has the standard error too."""
    done = subprocess.run(_tethered(command), env=_environment(environment), text=True, timeout=300,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT)
    if expect is not None and done.returncode != expect:
        words = " ".join(map(str, command))
        raise AssertionError(f"{words} exited with {done.returncode}:\n{done.stdout}")
    return done
