"""Nothing shrinks on what is not known, and it goes on by itself once that is known again."""

import time

from case import ACTING, LEASE, Case
from monitoring import Prometheus
from processes import wait_for


class MissingSeries(Case):
    def test_a_series_that_vanishes_holds_the_size(self) -> None:
        web = self.deploy(replicas=3, queued=3)
        copy = self.start(self.configure(ACTING))
        copy.await_sound_round()
        web.queued = None
        copy.await_problem("queued.*no series")
        copy.await_rounds()
        self.assertEqual(web.resizes(), 0)
        self.assertEqual(copy.metric("bellows_blind", pool="web"), 1)
        self.assertGreaterEqual(copy.metric("bellows_run_problems", pool="web") or 0, 1)
        web.queued = 1
        web.await_size(1)
        copy.await_sound_round()

    def test_one_pod_without_a_series_stops_shrinking_but_not_growth(self) -> None:
        web = self.deploy(replicas=3, queued=1)
        silent = web.pods()[0]
        web.busy[silent] = None
        self.await_scrape(f"count(jobs_running{{{web.labels}}})", 2)
        copy = self.start(self.configure(ACTING))
        copy.await_problem(f"busy_slots.*{silent}")
        copy.await_rounds()
        self.assertEqual(web.resizes(), 0)
        web.queued = 4
        web.await_size(4)
        web.queued, web.busy = 1, {}
        web.await_size(1)

    def test_a_rate_that_fades_as_its_series_ends_holds_the_size(self) -> None:
        web = self.deploy(replicas=3, queued=3)
        fading = 'sum(sum_over_time(jobs_waiting{namespace="$namespace"}[6s]))'
        self.await_scrape(f"count_over_time(jobs_waiting{{{web.labels}}}[6s]) > bool 8", 1)
        copy = self.start(self.configure(
            f"{ACTING}max_instances = 3\nhost.queued.query = {fading}\ntarget.target = 6"))
        copy.await_sound_round()
        web.queued = None
        copy.await_problem("queued.*no series")
        self.assertIn("its series have ended", copy.log.read_text())
        self.assertEqual(web.resizes(), 0)

    def test_a_sample_with_an_old_timestamp_is_stale(self) -> None:
        web = self.deploy(replicas=3, queued=None)
        # Older than max_signal_age, but Prometheus repeats it for five minutes.
        web.queued_at = time.time() - 70
        self.set_queued(web, 1)
        copy = self.start(self.configure(ACTING))
        wait_for("it to say so", lambda: "stale" in copy.pool().get("why", ""))
        copy.await_problem("queued.*beyond max_signal_age")
        copy.await_rounds()
        self.assertEqual(web.resizes(), 0)
        web.queued_at = None
        web.await_size(1)


class PrometheusOutage(Case):
    def test_a_restart_shrinks_nothing(self) -> None:
        self.prometheus = Prometheus(self.tenant.folder / "prometheus", self.servers.exporter)
        self.addCleanup(self.prometheus.kill)
        web = self.deploy(replicas=3, queued=3)
        copy = self.start(self.configure(ACTING))
        copy.await_sound_round()
        self.prometheus.kill()
        web.queued = 2
        copy.await_problem(f"queued.*{self.prometheus.port}")
        copy.await_rounds()
        self.assertEqual(web.resizes(), 0)
        self.assertEqual([copy.get("/healthz")[0], copy.get("/readyz")[0]], [200, 200])
        self.prometheus.start()
        web.await_size(2)
        self.assertEqual(web.resizes(), 1)


class ApiServerOutage(Case):
    alone = True

    def test_a_restart_shrinks_nothing(self) -> None:
        self.tenant.grant_also("api")
        web, api = self.deploy(3, queued=3), self.deploy(3, queued=3, name="api")
        leader = self.start(self.configure(ACTING), *LEASE)
        single = self.start(self.configure("[pool api]\ndry_run = false", "single.conf"))
        leader.await_sound_round()
        single.await_status("/readyz", 200)

        self.servers.cluster.control("stop-api")
        leader.await_in_charge(False)
        single.await_rounds("api")
        self.assertIn("error", single.pool("api"))
        for copy in (leader, single):
            copy.await_status("/readyz", 503)
            self.assertEqual(copy.get("/healthz")[0], 200)
        web.queued = api.queued = 4

        self.servers.cluster.control("start-api")
        for copy, workload in ((leader, web), (single, api)):
            # Not its pods: the controllers may take half a minute to try the server again.
            wait_for(f"{workload.name} to grow", lambda: workload.replicas() == 4)
            self.assertEqual(workload.resizes(), 1)
            copy.await_status("/readyz", 200)
