"""What every test starts from: a namespace of its own, and a policy that is easy to predict."""

import itertools
import signal
import unittest
from pathlib import Path
from typing import ClassVar

from processes import wait_for
from program import Copy
from tenant import Servers, Tenant, Workload

# One pod for each job, at once.
DEFAULTS = """
host.queued.query = sum(jobs_waiting{namespace="$namespace", app="$workload"})
host.busy_slots.pod_query = sum by (pod) (jobs_running{namespace="$namespace", app="$workload"})
interval = 250ms
max_instances = 10
strategy = target
target.kind = total_per_instance
target.target = 1
target.tolerance.grow = 0
target.tolerance.shrink = 0
target.grow.policies = 100 per 1s
target.shrink.policies = 100 per 1s
target.shrink.window = 0s
"""
ACTING = "[pool web]\ndry_run = false\n"
# Short, but longer than a busy machine stalls.
LEASE = ("--lease", "bellows", "--lease-duration", "4s")

_serial = itertools.count()


class Case(unittest.TestCase):
    servers: ClassVar[Servers]
    program: ClassVar[Path]
    # Whether its tests disturb the shared servers.
    alone = False

    def setUp(self) -> None:
        self.tenant = Tenant(self.servers, f"test-{next(_serial)}")
        self.prometheus = self.servers.prometheus

    def deploy(self, replicas: int, queued: int | None, name: str = "web") -> Workload:
        """Returns once Prometheus has the series of its pods."""
        workload = Workload(self.tenant, name, replicas, queued)
        self.servers.exporter.sources.append(workload.series)
        self.addCleanup(self.servers.exporter.sources.remove, workload.series)
        self.await_scrape(f"count(jobs_running{{{workload.labels}}})", replicas)
        return workload

    def await_scrape(self, query: str, value: float) -> None:
        wait_for(f"{query} to be {value}", lambda: self.prometheus.values(query) == [value])

    def set_queued(self, workload: Workload, queued: int) -> None:
        workload.queued = queued
        self.await_scrape(f"jobs_waiting{{{workload.labels}}}", queued)

    def configure(self, pools: str, name: str = "bellows.conf", url: str = "") -> Path:
        """Replaces the file in one step, so that it is never read half written."""
        draft = self.tenant.folder / "draft"
        draft.write_text(f"host.prometheus.url = {url or self.prometheus.url}{DEFAULTS}{pools}")
        return draft.replace(self.tenant.folder / name)

    def start(self, file: Path, *flags: str | Path, kubeconfig: Path | None = None) -> Copy:
        copy = Copy(self.program, "run", file, "--kubeconfig", kubeconfig or self.tenant.kubeconfig,
                    *flags, log=self.tenant.folder / f"copy-{next(_serial)}.log")
        self.addCleanup(self._finish, copy)
        return copy

    def kill(self, copy: Copy) -> None:
        self.assertEqual(copy.stop(signal.SIGKILL), -signal.SIGKILL)

    def _finish(self, copy: Copy) -> None:
        # This also catches a crash that the test missed, and a sanitizer's report.
        if copy.process.returncode != -signal.SIGKILL:
            self.assertEqual(copy.stop(), 0)
