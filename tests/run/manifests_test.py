"""The files of examples/kubernetes, and what a pod made from them would serve."""

import re
from pathlib import Path

from case import Case
from cluster import ApiError
from processes import run, wait_for
from tenant import EXAMPLES


class Manifests(Case):
    def setUp(self) -> None:
        super().setUp()
        self.manifests = (EXAMPLES / "bellows.yaml").read_text()

    def test_the_server_accepts_them_as_restricted(self) -> None:
        labels = {f"pod-security.kubernetes.io/{m}": "restricted" for m in ("enforce", "warn")}
        self.servers.cluster.call("PATCH", f"/api/v1/namespaces/{self.tenant.namespace}",
                                  {"metadata": {"labels": labels}})
        deployment = self.manifests.split("\n---\n")[-1]

        def is_warned_of(variant: str) -> bool:
            warnings = self.tenant.create(variant.replace("replicas: 2", "replicas: 0"))
            self.tenant.call("DELETE", "deployments/bellows")
            return "restricted" in "".join(warnings)

        wait_for("the server to mind a pod that may be root", lambda: is_warned_of(
            deployment.replace("runAsNonRoot: true", "runAsNonRoot: false")))
        with self.assertRaisesRegex(ApiError, "unknown field"):
            self.tenant.create(deployment.replace("readOnlyRootFilesystem", "readOnlyRoot"))

        self.assertEqual(self.tenant.create(self.manifests), [])
        wait_for("both pods", lambda: len(self.tenant.call("GET", "pods")["items"]) == 2)

    def test_their_command_runs_with_their_file_and_serves_their_probes(self) -> None:
        self.tenant.create(self.manifests)
        pod = self.tenant.call("GET", "deployments/bellows")["spec"]["template"]["spec"]
        [container] = pod["containers"]
        self.assertEqual(pod["serviceAccountName"], "bellows")
        arguments = container["args"]
        arguments.remove(f"--listen=0.0.0.0:{container['ports'][0]['containerPort']}")
        for mount in container["volumeMounts"]:
            folder = self.tenant.folder / mount["name"]
            folder.mkdir()
            arguments = [word.replace(mount["mountPath"], str(folder)) for word in arguments]
        command, path, *flags = arguments
        self.assertEqual(command, "run")

        file = Path(path)
        text = self.tenant.call("GET", "configmaps/bellows")["data"][file.name]
        file.write_text(text)
        self.assertNotIn("warning", run(self.program, "check", file).stdout)
        [url] = re.findall(r"http://\S+", text)
        file.write_text(text.replace(url, self.prometheus.url))

        web = self.deploy(replicas=1, queued=40)
        web.busy[web.pods()[0]] = 4
        copy = self.start(file, *flags, "--lease-duration", "4s", "--set", "interval=250ms")
        for probe in ("livenessProbe", "readinessProbe"):
            copy.await_status(container[probe]["httpGet"]["path"], 200)
        entry = copy.await_sound_round()
        self.assertLessEqual({"time", "why", "decision", "status"}, entry.keys())
        self.assertIn("web", entry["workload"])
        wait_for("a wish to grow", lambda: (copy.metric("bellows_target_instances") or 0) > 1)
        copy.await_rounds()
        self.assertEqual(web.resizes(), 0)
        self.assertEqual(copy.metric("bellows_current_instances", pool="web"), 1)
        self.assertEqual(copy.metric("bellows_max_instances", pool="web"), 20)
        self.assertEqual(copy.get("/nothing")[0], 404)
