"""Changes of the file while it runs."""

import shutil
import signal

from case import ACTING, Case
from processes import wait_for


class Reload(Case):
    def test_a_bad_file_changes_nothing_and_a_good_one_applies(self) -> None:
        web = self.deploy(replicas=2, queued=9)
        copy = self.start(self.configure(ACTING + "max_instances = 2"))
        copy.await_decision(held_by="max")

        self.configure(ACTING + "max_instances = 4\nmin_instanses = 1")
        copy.process.send_signal(signal.SIGHUP)
        self.assertIn("min_instanses",
                      wait_for("the error", lambda: copy.overview().get("file_error")))
        copy.await_rounds()
        self.assertEqual(web.resizes(), 0)
        self.assertEqual(copy.metric("bellows_run_file_refused"), 1)
        self.assertIn("min_instanses", copy.log.read_text())
        web.queued = 1
        web.await_size(1)

        self.configure(ACTING + "min_instances = 3")
        copy.process.send_signal(signal.SIGHUP)
        web.await_size(3)
        wait_for("the error to go", lambda: "file_error" not in copy.overview())
        self.assertEqual(copy.metric("bellows_run_file_refused"), 0)

    def test_a_mounted_config_map_is_followed(self) -> None:
        mount = self.tenant.folder / "mount"

        def project(version: str, pools: str) -> None:
            """As the kubelet does it: the file's own link never changes."""
            (mount / version).mkdir(parents=True)
            self.configure(pools, f"mount/{version}/bellows.conf")
            (mount / "..data_tmp").symlink_to(version)
            (mount / "..data_tmp").replace(mount / "..data")

        web = self.deploy(replicas=1, queued=9)
        project("..1", ACTING + "max_instances = 2")
        (mount / "bellows.conf").symlink_to("..data/bellows.conf")
        self.start(mount / "bellows.conf")
        web.await_size(2)
        project("..2", ACTING + "max_instances = 4")
        shutil.rmtree(mount / "..1")
        web.await_size(4)

    def test_another_workload_is_watched_before_it_shrinks(self) -> None:
        self.tenant.grant_also("api")
        self.deploy(replicas=1, queued=0)
        api = self.deploy(replicas=4, queued=0, name="api")
        pool = ACTING + "target.shrink.window = 1h\n"
        copy = self.start(self.configure(pool))
        copy.await_sound_round()
        self.configure(pool + "host.workload = api")
        copy.await_decision(current_instances=4, held_by="stabilization")
        copy.await_rounds()
        self.assertEqual(api.resizes(), 0)

    def test_a_raised_minimum_wakes_our_own_zero_but_not_an_operators(self) -> None:
        web = self.deploy(replicas=1, queued=0)
        copy = self.start(self.configure(
            ACTING + "min_instances = 0\nscale_to_zero.idle_timeout = 0s"))
        web.await_size(0)
        self.configure(ACTING + "min_instances = 2")
        web.await_size(2)
        copy.await_rounds()
        self.tenant.call("PATCH", "deployments/web", {"spec": {"replicas": 0}})
        copy.await_problem("no replicas.*by hand")
        copy.await_rounds()
        self.assertEqual(web.replicas(), 0)

    def test_a_file_applies_once_the_token_that_it_names_is_there(self) -> None:
        web = self.deploy(replicas=1, queued=1)
        copy = self.start(self.configure(ACTING))
        token = self.tenant.folder / "token"
        self.configure(f"{ACTING}min_instances = 2\nhost.prometheus.token_file = {token}")
        self.assertIn("token", wait_for("the error", lambda: copy.overview().get("file_error")))
        token.write_text("any")
        web.await_size(2)

    def test_a_removed_section_leaves_its_workload_at_its_size(self) -> None:
        self.tenant.grant_also("api")
        web, api = self.deploy(3, queued=3), self.deploy(1, queued=1, name="api")
        rest = "dry_run = false\nmin_instances = 0\n[pool api]\n"
        copy = self.start(self.configure(rest + "[pool web]"))
        copy.await_sound_round()
        self.configure(rest)
        copy.process.send_signal(signal.SIGHUP)
        wait_for("the pool to go", lambda: not copy.pool("web"))
        web.queued, api.queued = 1, 2
        api.await_size(2)
        copy.await_rounds("api")
        self.assertEqual(web.resizes(), 0)
        self.assertEqual(copy.rounds("web"), 0)
