"""A namespace with the shipped rights, its workloads, and the series that they export."""

import copy
import json
import re
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from cluster import Cluster, Json
from kubelet import Kubelet
from monitoring import Exporter, Prometheus
from processes import REPOSITORY, wait_for

EXAMPLES = REPOSITORY / "examples/kubernetes"
GROUPS = {
    "deployments": "apis/apps/v1",
    "horizontalpodautoscalers": "apis/autoscaling/v2",
    "leases": "apis/coordination.k8s.io/v1",
    "rolebindings": "apis/rbac.authorization.k8s.io/v1",
    "roles": "apis/rbac.authorization.k8s.io/v1",
}


class Servers:
    """All that tenants share. `stack` stops them."""

    def __init__(self, stack: ExitStack, folder: Path, scrape_interval: str = "500ms") -> None:
        self.folder = folder
        self.exporter = Exporter()
        # First, since it takes five seconds to find its target.
        self.prometheus = Prometheus(folder / "prometheus", self.exporter, scrape_interval)
        stack.callback(self.prometheus.kill)
        self.cluster = Cluster(folder / "cluster")
        stack.callback(self.cluster.control, "stop")
        self.kubelet = Kubelet(self.cluster)


class Tenant:
    def __init__(self, servers: Servers, namespace: str) -> None:
        self.servers = servers
        self.namespace = namespace
        self.folder = servers.folder / namespace
        self.folder.mkdir()
        servers.cluster.call("POST", "/api/v1/namespaces", {"metadata": {"name": namespace}})
        self.call("POST", "serviceaccounts", {"metadata": {"name": "default"}})
        self.create((EXAMPLES / "rbac.yaml").read_text())
        self.shipped_rules: list[Json] = self.call("GET", "roles/bellows")["rules"]
        self.account = f"system:serviceaccount:{namespace}:bellows"
        self.await_right(self.shipped_rules[0], "get")
        self.token = self.call("POST", "serviceaccounts/bellows/token", {})["status"]["token"]
        self.kubeconfig = self.write_kubeconfig("kubeconfig", {"token": self.token})

    def path(self, resource: str) -> str:
        group = GROUPS.get(re.split("[/?]", resource)[0], "api/v1")
        return f"/{group}/namespaces/{self.namespace}/{resource}"

    def call(self, method: str, resource: str, body: Json | None = None) -> Json:
        return self.servers.cluster.call(method, self.path(resource), body)

    def create(self, manifests: str) -> list[str]:
        """Creates each document of the YAML, strictly. Returns the server's warnings."""
        warnings: list[str] = []
        for document in manifests.split("\n---\n"):
            [kind] = re.findall(r"^kind: (\w+)$", document, re.MULTILINE)
            path = self.path(f"{kind.lower()}s?fieldValidation=Strict")
            with self.servers.cluster.request("POST", path, document, "application/yaml") as reply:
                warnings += reply.headers.get_all("Warning", [])
        return warnings

    def write_kubeconfig(self, name: str, user: Json) -> Path:
        cluster = {"server": self.servers.cluster.url,
                   "certificate-authority": str(self.servers.cluster.ca_file)}
        context = {"cluster": "test", "user": "test", "namespace": self.namespace}
        (self.folder / name).write_text(json.dumps({
            "apiVersion": "v1", "kind": "Config", "current-context": "test",
            "clusters": [{"name": "test", "cluster": cluster}],
            "contexts": [{"name": "test", "context": context}],
            "users": [{"name": "test", "user": user}]}, indent=2))
        return self.folder / name

    def await_right(self, rule: Json, verb: str, allowed: bool = True, user: str = "") -> None:
        """The server authorises from a cache, which lags a change of a Role."""
        resource, _, subresource = rule["resources"][0].partition("/")
        review = {"spec": {"user": user or self.account, "resourceAttributes": {
            "namespace": self.namespace, "verb": verb, "group": rule["apiGroups"][0],
            "resource": resource, "subresource": subresource,
            "name": rule.get("resourceNames", [""])[-1]}}}
        wait_for(f"the right to {verb} {resource} to be {allowed}", lambda: allowed is (
            self.servers.cluster.call("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews",
                                      review)["status"]["allowed"]))

    def grant_also(self, *workloads: str) -> None:
        """Gives the shipped rights, with these names wherever they have `web`."""
        rules = copy.deepcopy(self.shipped_rules)
        for names in (rule.get("resourceNames", []) for rule in rules):
            names += [n.replace("web", w) for n in names if "web" in n for w in workloads]
        self.call("PATCH", "roles/bellows", {"rules": rules})
        self.await_right(rules[0], "get")

    def grant_all_but(self, verb: str, resource: str) -> None:
        rules = copy.deepcopy(self.shipped_rules)
        [rule] = [rule for rule in rules if rule["resources"] == [resource]]
        rule["verbs"].remove(verb)
        self.call("PATCH", "roles/bellows", {"rules": [rule for rule in rules if rule["verbs"]]})
        self.await_right(rule, verb, allowed=False)


class Workload:
    """A Deployment and its load. A value of None is a series that is not exported."""

    def __init__(self, tenant: Tenant, name: str, replicas: int, queued: int | None,
                 pod: Json | None = None) -> None:
        self.tenant = tenant
        self.name = name
        self.queued = queued
        # The queue's own timestamp, if it is to have one.
        self.queued_at: float | None = None
        self.busy: dict[str, int | None] = {}
        self.labels = f'namespace="{tenant.namespace}",app="{name}"'
        self._born = time.monotonic()
        tenant.call("POST", "deployments", {"metadata": {"name": name}, "spec": {
            "replicas": replicas, "selector": {"matchLabels": {"app": name}},
            "template": {"metadata": {"labels": {"app": name}},
                         "spec": pod or {"containers": [{"name": "worker", "image": "none"}]}}}})

    def series(self) -> Iterator[str]:
        if (queued := self.queued) is not None:
            stamp = f" {int(at * 1000)}" if (at := self.queued_at) else ""
            yield f"jobs_waiting{{{self.labels}}} {queued}{stamp}"
        yield f"jobs_received_total{{{self.labels}}} {self.arrivals()}"
        for pod in self.pods():
            if (busy := self.busy.get(pod, 0)) is not None:
                yield f'jobs_running{{{self.labels},pod="{pod}"}} {busy}'

    def arrivals(self) -> int:
        return int(10 * (time.monotonic() - self._born))

    def pods(self) -> list[str]:
        return self.tenant.servers.kubelet.ready_pods(self.tenant.namespace, self.name)

    def replicas(self) -> int:
        return int(self.tenant.call("GET", f"deployments/{self.name}")["spec"]["replicas"])

    def resizes(self) -> int:
        """How often its spec has changed, which shows even a resize that was taken back."""
        metadata = self.tenant.call("GET", f"deployments/{self.name}")["metadata"]
        return int(metadata["generation"]) - 1

    def await_size(self, size: int) -> None:
        wait_for(f"{self.name} to have {size} pods",
                 lambda: len(self.pods()) == size and self.replicas() == size)
