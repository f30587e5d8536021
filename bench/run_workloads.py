"""Measures `bellows run` on many workloads, against the real servers of tests/run.

It needs prometheus on PATH, and what `tests/kubernetes/server.sh install` provides.
"""

import argparse
import json
import math
import os
import random
import re
import signal
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests/run"))

from cluster import Json  # noqa: E402
from processes import REPOSITORY, wait_for  # noqa: E402
from program import Copy  # noqa: E402
from tenant import Servers, Tenant, Workload  # noqa: E402

INTERVAL_SECONDS = 15
SLOTS = 4
JOB_SECONDS = 5
WAVE_SECONDS = 300
DEFAULTS = f"""
host.queued.query = sum(jobs_waiting{{namespace="$namespace", app="$workload"}})
host.busy_slots.pod_query = sum by (pod) (jobs_running{{namespace="$namespace", app="$workload"}})
host.arrivals.query = jobs_received_total{{namespace="$namespace", app="$workload"}}
dry_run = false
interval = {INTERVAL_SECONDS}s
strategy = adaptive
objective.wait = 30s
slots_per_instance = {SLOTS}
max_instances = 8
"""


def container(name: str) -> Json:
    probe = {"httpGet": {"path": "/healthz", "port": 8080}}
    return {
        "name": name, "image": f"registry.example/team/{name}@sha256:{'0' * 64}",
        "env": [{"name": f"SETTING_NUMBER_{i}", "value": "v" * 40} for i in range(15)],
        "resources": {"requests": {"cpu": "500m", "memory": "1Gi"}, "limits": {"memory": "1Gi"}},
        "livenessProbe": probe, "readinessProbe": probe}


class Wave(Workload):
    """Its jobs swing between 4 and 20, with noise, and queue where the slots do not suffice."""

    def __init__(self, tenant: Tenant, name: str) -> None:
        super().__init__(tenant, name, replicas=4, queued=0,
                         pod={"containers": [container("worker"), container("proxy")]})
        self._random = random.Random(name)
        self._phase = self._random.uniform(0, math.tau)
        self._arrivals, self._counted_at = 0.0, time.monotonic()

    def arrivals(self) -> int:
        return int(self._arrivals)

    def series(self) -> Iterator[str]:
        now = time.monotonic()
        mean = 12 + 8 * math.sin(self._phase + math.tau * now / WAVE_SECONDS)
        jobs = max(0, round(self._random.gauss(mean, 1)))
        self._arrivals += jobs / JOB_SECONDS * (now - self._counted_at)
        self._counted_at = now
        for pod in self.pods():
            self.busy[pod] = min(jobs, SLOTS)
            jobs -= min(jobs, SLOTS)
        self.queued = jobs
        return super().series()


def cpu_seconds(copy: Copy) -> float:
    fields = Path(f"/proc/{copy.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def status(copy: Copy, field: str) -> int:
    [value] = re.findall(rf"{field}:\s*(\d+)", Path(f"/proc/{copy.process.pid}/status").read_text())
    return int(value)


def measure(stack: ExitStack, program: Path, count: int, seconds: int) -> None:
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="bellows-bench-")))
    servers = Servers(stack, folder, scrape_interval="5s")
    tenant = Tenant(servers, "bench")
    workloads = [Wave(tenant, f"worker-{i}") for i in range(count)]
    tenant.grant_also(*(workload.name for workload in workloads))
    servers.exporter.sources += [workload.series for workload in workloads]
    wait_for("the series of all pods", seconds=600,
             probe=lambda: servers.prometheus.values("count(jobs_running)") == [4 * count])

    file = folder / "bellows.conf"
    file.write_text(f"host.prometheus.url = {servers.prometheus.url}{DEFAULTS}"
                    + "".join(f"[pool {workload.name}]\n" for workload in workloads))
    copy = Copy(program, "run", file, "--kubeconfig", tenant.kubeconfig, "--lease", "bellows",
                "--journal", folder / "pools.jsonl", log=folder / "bellows.log")
    stack.callback(copy.stop, signal.SIGKILL)
    copy.await_in_charge()
    began, cpu_before = time.monotonic(), cpu_seconds(copy)
    for round_number in range(1, seconds // INTERVAL_SECONDS + 1):
        time.sleep(max(0, began + round_number * INTERVAL_SECONDS - time.monotonic()))
        # Being scraped is part of its work.
        rounds = copy.metric("bellows_round_duration_seconds_count") or 0
    elapsed, cpu = time.monotonic() - began, cpu_seconds(copy) - cpu_before

    pods = tenant.call("GET", "pods")["items"]
    states = tenant.call("GET", "configmaps")["items"]
    pod_bytes = len(json.dumps(pods, separators=(",", ":"))) / len(pods)
    mean_round = (copy.metric("bellows_round_duration_seconds_sum") or 0) / rounds
    print(f"{count} workloads for {elapsed:.0f} s, with {len(pods)} pods of {pod_bytes:.0f} bytes")
    print(f"peak memory    {status(copy, 'VmHWM') / 1024:.1f} MiB")
    print(f"share of core  {cpu / elapsed:.3f}")
    print(f"threads        {status(copy, 'Threads')}")
    print(f"rounds         {rounds:.0f} of {count * (seconds // INTERVAL_SECONDS)} due, "
          f"{copy.metric('bellows_round_errors_total'):.0f} failed, "
          f"{mean_round * 1000:.0f} ms each")
    print(f"resizes        {sum(workload.resizes() for workload in workloads)}")
    print(f"states saved   {len(states)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=REPOSITORY / "build/release/bin/bellows")
    parser.add_argument("--workloads", type=int, default=200)
    parser.add_argument("--seconds", type=int, default=360, help="state is saved within 300")
    arguments = parser.parse_args()
    if arguments.workloads < 1 or arguments.seconds < INTERVAL_SECONDS:
        parser.error(f"it takes at least one workload and {INTERVAL_SECONDS} seconds")
    with ExitStack() as stack:
        measure(stack, arguments.program, arguments.workloads, arguments.seconds)


if __name__ == "__main__":
    main()
