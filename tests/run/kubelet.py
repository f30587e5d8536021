"""Stands in for the nodes: marks each new pod as running and ready, and knows which there are."""

import json
import threading
import time
from collections import Counter
from contextlib import suppress
from http.client import HTTPException
from queue import SimpleQueue

from cluster import ApiError, Cluster, Json

# The server is down, or the pod has gone.
INTERRUPTIONS = (OSError, HTTPException, ApiError, json.JSONDecodeError)


class Kubelet:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._lock = threading.Lock()
        self._pods: dict[str, dict[str, Json]] = {}
        # The most pods that each namespace has had at once.
        self.peak: Counter[str] = Counter()
        self._pending: SimpleQueue[tuple[str, str]] = SimpleQueue()
        for job in (self._follow, self._start_pods):
            threading.Thread(target=job, daemon=True).start()

    def ready_pods(self, namespace: str, app: str) -> list[str]:
        with self._lock:
            return sorted(name for name, pod in self._pods.get(namespace, {}).items()
                          if pod["metadata"]["labels"].get("app") == app
                          and pod["status"]["phase"] == "Running")

    def mark_ready(self, namespace: str, name: str, seconds_ago: float = 0) -> None:
        since = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - seconds_ago))
        kinds = ("PodReadyToStartContainers", "Initialized", "Ready", "ContainersReady")
        conditions = [{"type": k, "status": "True", "lastTransitionTime": since} for k in kinds]
        self._cluster.call(
            "PATCH", f"/api/v1/namespaces/{namespace}/pods/{name}/status?fieldManager=kubelet",
            {"status": {"phase": "Running", "startTime": since, "conditions": conditions}})

    def _follow(self) -> None:
        # The server ends a watch when it likes, so each begins with a list.
        while True:
            with suppress(*INTERRUPTIONS):
                listed = self._cluster.call("GET", "/api/v1/pods")
                with self._lock:
                    self._pods.clear()
                    for pod in listed["items"]:
                        self._note("ADDED", pod)
                since = f"resourceVersion={listed['metadata']['resourceVersion']}"
                with self._cluster.request("GET", f"/api/v1/pods?watch=true&{since}") as events:
                    for event in map(json.loads, events):
                        if event["type"] != "ERROR":
                            with self._lock:
                                self._note(event["type"], event["object"])
            time.sleep(0.2)

    def _note(self, change: str, pod: Json) -> None:
        namespace, name = pod["metadata"]["namespace"], pod["metadata"]["name"]
        pods = self._pods.setdefault(namespace, {})
        pods[name] = pod
        if change == "DELETED":
            del pods[name]
        self.peak[namespace] = max(self.peak[namespace], len(pods))
        if change == "ADDED" and pod["status"]["phase"] == "Pending":
            self._pending.put((namespace, name))

    def _start_pods(self) -> None:
        # Apart from the watch, which the server cuts off if it lags.
        while True:
            namespace, name = self._pending.get()
            with suppress(*INTERRUPTIONS):
                self.mark_ready(namespace, name)
