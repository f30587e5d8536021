"""The size follows the load, and the right pods go."""

from case import ACTING, Case
from processes import wait_for
from tenant import Workload

COST = "controller.kubernetes.io/pod-deletion-cost"


class Scaling(Case):
    def test_goes_up_down_and_through_zero(self) -> None:
        web = self.deploy(replicas=1, queued=1)
        self.start(self.configure(ACTING + "min_instances = 0\nscale_to_zero.idle_timeout = 1s"))
        for jobs in (4, 2, 0, 3):
            web.queued = jobs
            web.await_size(jobs)

    def test_keeps_one_pod_by_default(self) -> None:
        web = self.deploy(replicas=2, queued=0)
        copy = self.start(self.configure(ACTING + "scale_to_zero.idle_timeout = 0s"))
        web.await_size(1)
        copy.await_decision(held_by="min")
        copy.await_rounds()
        self.assertEqual(web.resizes(), 1)

    def test_lists_pods_that_do_not_fit_one_reply(self) -> None:
        web = self.deploy(replicas=10, queued=0)
        bulk = {"metadata": {"annotations": {"bulk": "x" * 250_000}}}
        for pod in web.pods():
            self.tenant.call("PATCH", f"pods/{pod}", bulk)
        web.busy = dict.fromkeys(web.pods()[1:], 1)
        self.await_scrape(f"sum(jobs_running{{{web.labels}}})", 9)
        self.start(self.configure(ACTING))
        web.await_size(9)
        self.assertEqual(web.pods(), sorted(web.busy))

    def test_two_workloads_share_a_quota(self) -> None:
        self.tenant.grant_also("api")
        web, api = self.deploy(1, queued=9), self.deploy(1, queued=1, name="api")
        copy = self.start(self.configure(
            "dry_run = false\n[quota]\nlimit = 6\n[pool web]\n[pool api]"))
        web.await_size(5)
        copy.await_decision(held_by="quota")
        api.queued = 9
        web.await_size(3)
        api.await_size(3)
        web.queued = 1
        api.await_size(5)
        self.assertEqual(self.servers.kubelet.peak[self.tenant.namespace], 6)


class Victims(Case):
    def deploy_with_an_idle_favourite(self) -> tuple[Workload, str]:
        """Left to itself, Kubernetes keeps the pod that has been ready for longest."""
        web = self.deploy(replicas=3, queued=0)
        idle, *others = web.pods()
        self.servers.kubelet.mark_ready(self.tenant.namespace, idle, seconds_ago=86400)
        web.busy = dict.fromkeys(others, 1)
        self.await_scrape(f"sum(jobs_running{{{web.labels}}})", 2)
        return web, idle

    def test_the_idle_pod_is_deleted(self) -> None:
        web, idle = self.deploy_with_an_idle_favourite()
        self.start(self.configure(ACTING))
        web.await_size(2)
        self.assertNotIn(idle, web.pods())

    def test_without_the_right_to_set_a_cost_a_busy_pod_is_deleted(self) -> None:
        self.tenant.grant_all_but("patch", "pods")
        web, idle = self.deploy_with_an_idle_favourite()
        copy = self.start(self.configure(ACTING + "min_instances = 2"))
        web.await_size(2)
        self.assertIn(idle, web.pods())
        wait_for("the log to name the right", lambda: "patch" in copy.log.read_text())

    def test_a_cost_that_someone_else_has_set_stands(self) -> None:
        web, idle = self.deploy_with_an_idle_favourite()
        self.tenant.call("PATCH", f"pods/{idle}", {"metadata": {"annotations": {COST: "1000"}}})
        self.start(self.configure(ACTING + "min_instances = 2"))
        web.await_size(2)
        annotations = self.tenant.call("GET", f"pods/{idle}")["metadata"]["annotations"]
        self.assertEqual(annotations[COST], "1000")
