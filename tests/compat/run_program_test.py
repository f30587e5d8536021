"""What probes, dashboards and a cluster's objects rely on. Only ever add to this file.

tests/run/main.py runs it.
"""

import json

from case import ACTING, LEASE, Case
from processes import run, wait_for


class Released(Case):
    def test_paths_fields_and_metrics(self) -> None:
        self.deploy(replicas=1, queued=1)
        journal = self.tenant.folder / "pools.jsonl"
        copy = self.start(self.configure(ACTING + "[pool absent]"), "--journal", journal)
        self.assertLessEqual({"pool", "workload", "problems", "time", "why", "decision", "status"},
                             copy.await_sound_round().keys())
        wait_for("the field error", lambda: "error" in copy.pool("absent"))
        for path in ("/metrics", "/healthz", "/readyz", "/pools"):
            self.assertEqual(copy.get(path)[0], 200)
        self.assertEqual(copy.metric("bellows_run_in_charge"), 1)
        self.assertEqual(copy.metric("bellows_run_file_refused"), 0)
        self.assertEqual(copy.metric("bellows_run_problems", pool="web"), 0)
        self.configure("bad")
        wait_for("the field file_error", lambda: "file_error" in copy.overview())
        self.assertIs(copy.overview()["in_charge"], True)
        self.assertEqual(copy.stop(), 0)
        explained = run(self.program, "explain", journal, "--pool", "absent", "--json").stdout
        self.assertIn("error", json.loads(explained))

    def test_names_in_the_cluster(self) -> None:
        web = self.deploy(replicas=1, queued=2)
        self.tenant.call("PATCH", "deployments/web",
                         {"metadata": {"labels": {"bellows/paused": "true"}}})
        copy = self.start(self.configure(ACTING), *LEASE)
        copy.await_decision(held_by="pause")
        self.assertEqual(copy.stop(), 0)
        self.assertEqual(web.replicas(), 1)
        saved = self.tenant.call("GET", "configmaps/bellows-state-web")
        self.assertIn("state", saved["binaryData"])
        self.assertEqual(saved["metadata"]["labels"]["app.kubernetes.io/managed-by"], "bellows")
