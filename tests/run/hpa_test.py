"""The manual's four steps from an HPA."""

import re

from case import ACTING, Case
from processes import run

HPA = """
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: old-scaler}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  maxReplicas: 10
  metrics:
    - type: External
      external: {metric: {name: jobs}, target: {type: AverageValue, averageValue: 1}}
"""


class FromAnHpa(Case):
    def test_watch_and_compare(self) -> None:
        web = self.deploy(replicas=3, queued=3)
        web.busy = dict.fromkeys(web.pods()[:2], 1)
        self.tenant.create(HPA)
        journal, hpa = self.tenant.folder / "pools.jsonl", self.tenant.folder / "hpa.yaml"
        hpa.write_text(HPA)
        copy = self.start(self.configure(
            '[pool web]\nhost.arrivals.query = jobs_received_total{namespace="$namespace"}'),
            "--journal", journal)
        copy.await_decision(target_instances=5)
        # From here on, only the dry run holds it back.
        self.tenant.call("DELETE", "horizontalpodautoscalers/old-scaler")
        copy.await_sound_round()
        copy.await_rounds()
        web.queued = 0
        copy.await_decision(target_instances=2)
        copy.await_rounds()
        rounds = copy.rounds()
        self.assertEqual(copy.stop(), 0)
        self.assertEqual(web.resizes(), 0)
        for pod in self.tenant.call("GET", "pods")["items"]:
            self.assertNotIn("annotations", pod["metadata"])

        replay = run(self.program, "replay", journal).stdout
        [replayed] = re.findall(r"^rounds=(\d+) differing=0$", replay, re.MULTILINE)
        self.assertGreaterEqual(int(replayed), rounds)
        table = run(self.program, "compare", journal, "--pool", "web", "--hpa", hpa,
                    "--strategy", "adaptive", "--price", "0.17", "--no-tune").stdout
        for row in ("as it ran", "hpa", "adaptive"):
            self.assertRegex(table, rf"(?m)^{row}\b.* \d")

    def test_cut_over_and_roll_back(self) -> None:
        web = self.deploy(replicas=1, queued=3)
        self.tenant.create(HPA)
        self.tenant.create(HPA.replace("old-scaler", "bystander").replace("web", "api"))
        copy = self.start(self.configure(ACTING))
        copy.await_problem("old-scaler")
        copy.await_decision(held_by="standby")
        copy.await_rounds()
        self.assertEqual(web.resizes(), 0)
        self.assertIn("old-scaler", copy.log.read_text())

        self.tenant.call("DELETE", "horizontalpodautoscalers/old-scaler")
        web.await_size(3)
        copy.await_sound_round()

        self.tenant.create(HPA)
        self.set_queued(web, 5)
        copy.await_problem("old-scaler")
        copy.await_rounds()
        self.assertEqual(web.resizes(), 1)
