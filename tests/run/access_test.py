"""Credentials, and what `check --live` finds."""

import base64
import re
from pathlib import Path

from case import ACTING, Case
from processes import run


class Kubeconfigs(Case):
    """All other tests use one with a token."""

    def test_a_client_certificate_works(self) -> None:
        certificate, key = self.tenant.folder / "user.crt", self.tenant.folder / "user.key"
        self.servers.cluster.certify("ada", certificate, key)
        self.tenant.call("PATCH", "rolebindings/bellows",
                         {"subjects": [{"kind": "User", "name": "ada"}]})
        self.tenant.await_right(self.tenant.shipped_rules[0], "get", user="ada")
        web = self.deploy(replicas=1, queued=1)
        by_path = {"client-certificate": "user.crt", "client-key": "user.key"}
        inline = {"client-certificate-data": base64.b64encode(certificate.read_bytes()).decode(),
                  "client-key-data": base64.b64encode(key.read_bytes()).decode()}
        for jobs, user in ((2, by_path), (3, inline)):
            web.queued = jobs
            copy = self.start(self.configure(ACTING),
                              kubeconfig=self.tenant.write_kubeconfig("ada", user))
            web.await_size(jobs)
            self.assertEqual(copy.stop(), 0)

    def test_a_credential_plugin_is_refused_and_not_run(self) -> None:
        proof = self.tenant.folder / "it-ran"
        kubeconfig = self.tenant.write_kubeconfig("plugin", {"exec": {
            "apiVersion": "client.authentication.k8s.io/v1", "interactiveMode": "Never",
            "command": "touch", "args": [str(proof)]}})
        said = run(self.program, "run", self.configure(ACTING), "--kubeconfig", kubeconfig,
                   "--listen", "127.0.0.1:0", expect=1).stdout
        self.assertIn("credential plugin", said)
        self.assertFalse(proof.exists())


class CheckLive(Case):
    def check(self, file: Path) -> tuple[str, list[str]]:
        """Returns all that it says, and the lines of that which complain."""
        done = run(self.program, "check", "--live", file, "--lease", "bellows",
                   "--kubeconfig", self.tenant.kubeconfig, expect=None)
        complaints = re.findall(r"^\s*(?:failed|warning)\b.*", done.stdout, re.MULTILINE)
        self.assertEqual(done.returncode, int(any("failed" in c for c in complaints)), done.stdout)
        return done.stdout, complaints

    def test_with_all_rights_it_decides_and_changes_nothing(self) -> None:
        web = self.deploy(replicas=1, queued=3)
        said, complaints = self.check(self.configure(ACTING))
        self.assertEqual(complaints, [])
        self.assertIn("grow 1 -> 3", said)
        self.assertIn("bellows-state-web", said)
        self.assertNotIn(self.tenant.token, said)
        self.assertEqual(web.resizes(), 0)
        for resource in ("leases", "configmaps"):
            self.assertEqual(self.tenant.call("GET", resource)["items"], [])

    def test_a_bad_query_fails_with_its_cause(self) -> None:
        self.deploy(replicas=1, queued=1)
        for query, cause in (("sum(jobs_waiting) by", "parse error"), ("jobs_wating", "no series")):
            with self.subTest(query):
                _, complaints = self.check(self.configure(f"{ACTING}host.queued.query = {query}"))
                self.assertRegex("\n".join(complaints), f"failed.*queued.*{cause}")

    def test_each_shipped_right_is_missed(self) -> None:
        self.deploy(replicas=1, queued=1)
        file = self.configure(ACTING)
        rights = [(verb, resource) for rule in self.tenant.shipped_rules
                  for resource in rule["resources"] for verb in rule["verbs"]]
        self.assertIn(("patch", "deployments/scale"), rights)
        for verb, resource in rights:
            with self.subTest(f"{verb} {resource}"):
                self.tenant.grant_all_but(verb, resource)
                said, complaints = self.check(file)
                about = [c for c in complaints if re.search(rf"\b{verb}\b.*\b{resource}\b", c)]
                self.assertTrue(about, said)
                needed = resource in ("deployments/scale", "leases") or (
                    (verb, resource) == ("list", "pods"))
                self.assertIn("failed" if needed else "warning", about[0])
