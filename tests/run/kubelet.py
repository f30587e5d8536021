"""Stands in for the nodes: marks each new pod as running and ready, and knows which there are."""

import json
import threading
import time
from collections import Counter
from http.client import HTTPException

from cluster import ApiError, Cluster, Json


class Kubelet:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._lock = threading.Lock()
        self._pods: dict[str, dict[str, Json]] = {}
        # The most pods that each namespace has had at once.
        self.peak: Counter[str] = Counter()
        threading.Thread(target=self._follow, daemon=True).start()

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
        while True:
            try:
                # A watch begins with the pods that there are.
                with self._cluster.request("GET", "/api/v1/pods?watch=true") as events:
                    for event in map(json.loads, events):
                        if event["type"] != "ERROR":
                            self._note(event["type"], event["object"])
            except (OSError, HTTPException, ApiError, json.JSONDecodeError):
                time.sleep(0.2)

    def _note(self, change: str, pod: Json) -> None:
        namespace, name = pod["metadata"]["namespace"], pod["metadata"]["name"]
        with self._lock:
            pods = self._pods.setdefault(namespace, {})
            pods[name] = pod
            if change == "DELETED":
                del pods[name]
            self.peak[namespace] = max(self.peak[namespace], len(pods))
        if change == "ADDED" and pod["status"]["phase"] == "Pending":
            try:
                self.mark_ready(namespace, name)
            except ApiError as error:
                if "NotFound" not in str(error):
                    raise
