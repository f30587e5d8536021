"""One copy leads, and the next goes on from its state."""

import signal
import threading

from case import ACTING, LEASE, Case
from cluster import Json
from monitoring import fetch, serve
from processes import wait_for
from program import Copy
from tenant import Workload


class Relay:
    """Passes queries on to Prometheus, and holds back the answers that have a certain value."""

    def __init__(self, port: int, held_value: int) -> None:
        self.queries = 0
        self.holding, self.released = threading.Event(), threading.Event()

        def answer(path: str, form: bytes) -> tuple[int, str]:
            self.queries += 1
            status, text = fetch(port, path, form)
            if f',"{held_value}"]' in text:
                self.holding.set()
                self.released.wait()
            return status, text

        self.url = f"http://127.0.0.1:{serve(answer)}"


class Copies(Case):
    def holder(self) -> str:
        return str(self.tenant.call("GET", "leases/bellows")["spec"].get("holderIdentity", ""))

    def saved(self) -> list[Json]:
        selector = "labelSelector=app.kubernetes.io/managed-by=bellows"
        return list(self.tenant.call("GET", f"configmaps?{selector}")["items"])

    def lead_into_a_cooldown(self) -> tuple[Workload, Copy, Copy]:
        """Returns the workload, a leader that may not grow it for an hour, and a follower."""
        web = self.deploy(replicas=1, queued=1)
        file = self.configure(ACTING + "grow_cooldown = 1h")
        leader = self.start(file, *LEASE)
        leader.await_in_charge()
        follower = self.start(file, *LEASE)
        before = self.saved()
        web.queued = 2
        web.await_size(2)
        web.queued = 5
        leader.await_decision(held_by="cooldown")
        wait_for("a save", lambda: self.saved() != before)
        leader.await_rounds()
        return web, leader, follower

    def test_the_state_of_a_killed_leader_is_taken_over(self) -> None:
        web, leader, follower = self.lead_into_a_cooldown()
        self.assertEqual(follower.metric("bellows_run_in_charge"), 0)
        self.kill(leader)
        follower.await_decision(held_by="cooldown")
        follower.await_rounds()
        self.assertEqual(web.resizes(), 1)
        self.assertEqual(follower.metric("bellows_run_in_charge"), 1)
        web.queued = 1
        web.await_size(1)

    def test_with_that_state_spoilt_the_next_leader_starts_cold(self) -> None:
        web, leader, follower = self.lead_into_a_cooldown()
        follower.process.send_signal(signal.SIGSTOP)
        self.kill(leader)
        state, junk = "configmaps/bellows-state-web", "anVuaw=="
        self.tenant.call("PATCH", state, {"binaryData": {"state": junk}})
        follower.process.send_signal(signal.SIGCONT)
        web.await_size(5)
        wait_for("the refused bytes to be kept",
                 lambda: ("refused", junk) in self.tenant.call("GET", state)["binaryData"].items())

    def test_a_leader_frozen_in_mid_round_does_not_act_when_it_wakes(self) -> None:
        web = self.deploy(replicas=1, queued=1)
        relay = Relay(self.prometheus.port, held_value=7)
        self.addCleanup(relay.released.set)
        sleeper = self.start(self.configure(
            ACTING + "host.prometheus.timeout = 1min", url=relay.url), *LEASE)
        sleeper.await_sound_round()
        # It leaves the workload as it is, so no conflict would stop a late write.
        other = self.start(self.configure(ACTING + "max_instances = 1", "other.conf"), *LEASE)

        web.queued = 7
        wait_for("a round that will want to grow", relay.holding.is_set)
        sleeper.process.send_signal(signal.SIGSTOP)
        relay.released.set()
        other.await_decision(held_by="max")
        holder = self.holder()
        sleeper.process.send_signal(signal.SIGCONT)
        sleeper.await_in_charge(False)
        other.await_rounds()
        queries = relay.queries
        other.await_rounds()
        self.assertEqual(web.resizes(), 0)
        self.assertEqual(self.holder(), holder)
        self.assertEqual(relay.queries, queries, "a follower sends no queries")

        self.assertEqual(other.stop(), 0)
        web.await_size(7)

    def test_sigterm_saves_frees_the_lease_and_exits_with_0(self) -> None:
        web = self.deploy(replicas=2, queued=2)
        # With one round only, no save is due before the exit.
        copy = self.start(self.configure(ACTING + "interval = 1h"), *LEASE)
        wait_for("a round", copy.rounds)
        self.assertNotEqual(self.holder(), "")
        self.assertEqual(self.saved(), [])
        self.assertEqual(copy.stop(), 0)
        self.assertEqual(self.holder(), "")
        self.assertEqual([list(saved["binaryData"]) for saved in self.saved()], [["state"]])
        self.assertEqual(web.resizes(), 0)
