"""One running copy of `bellows run`, seen from outside."""

import json
import re
import signal
from pathlib import Path

from cluster import Json
from monitoring import fetch
from processes import PATIENCE_SECONDS, start, wait_for


class Copy:
    def __init__(self, *command: str | Path, log: Path) -> None:
        self.log = log
        self.process = start(*command, "--listen", "127.0.0.1:0", log=log)
        self.port = int(wait_for("the log to name the port", self._find_port)[1])

    def _find_port(self) -> re.Match[str] | None:
        if self.process.poll() is not None:
            raise AssertionError(f"it exited with {self.process.returncode}")
        return re.search(r"listening on 127\.0\.0\.1:(\d+)\D", self.log.read_text())

    def get(self, path: str) -> tuple[int, str]:
        return fetch(self.port, path)

    def metric(self, name: str, **labels: str) -> float | None:
        """The sum of the series that have these labels, if there are any."""
        lines = re.findall(rf"^{name}(\{{.*\}})? (\S+)$", self.get("/metrics")[1], re.MULTILINE)
        values = [float(value) for found, value in lines
                  if all(f'{key}="{text}"' in found for key, text in labels.items())]
        return sum(values) if values else None

    def overview(self) -> Json:
        answer: Json = json.loads(self.get("/pools")[1])
        return answer

    def pool(self, name: str = "web") -> Json:
        return next((pool for pool in self.overview()["pools"] if pool["pool"] == name), {})

    def rounds(self, pool: str = "web") -> int:
        return int(self.metric("bellows_round_duration_seconds_count", pool=pool) or 0)

    def await_rounds(self, pool: str = "web") -> None:
        """Lets so many rounds pass that whatever it was going to do is done."""
        goal = self.rounds(pool) + 6
        wait_for(f"rounds of {pool}", lambda: self.rounds(pool) >= goal)

    def await_decision(self, pool: str = "web", **fields: object) -> Json:
        def probe() -> Json | None:
            entry = self.pool(pool)
            return entry if fields.items() <= entry.get("decision", {}).items() else None

        return wait_for(f"a decision with {fields}", probe)

    def await_problem(self, pattern: str) -> None:
        wait_for(f"a problem like {pattern!r}", lambda: any(
            re.search(pattern, problem) for problem in self.pool().get("problems", [])))

    def await_sound_round(self) -> Json:
        def probe() -> Json | None:
            entry = self.pool()
            sound = "decision" in entry and "error" not in entry and not entry["problems"]
            return entry if sound else None

        return wait_for("a round without problems", probe)

    def await_in_charge(self, in_charge: bool = True) -> None:
        wait_for(f"in_charge to be {in_charge}", lambda: self.overview()["in_charge"] is in_charge)

    def await_status(self, path: str, status: int) -> None:
        wait_for(f"{status} from {path}", lambda: self.get(path)[0] == status)

    def stop(self, how: signal.Signals = signal.SIGTERM) -> int:
        self.process.send_signal(how)
        self.process.send_signal(signal.SIGCONT)
        try:
            return self.process.wait(PATIENCE_SECONDS)
        finally:
            self.process.kill()
