"""A real API server with the controllers that make pods, and a client with all rights."""

import json
import os
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPResponse, HTTPSConnection
from pathlib import Path
from typing import Any

from processes import PATIENCE_SECONDS, REPOSITORY, run

Json = dict[str, Any]

MERGE = "application/merge-patch+json"
NEW_KEY = ("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes")


class ApiError(Exception):
    pass


class Cluster:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir()
        run("openssl", "req", "-x509", *NEW_KEY, "-subj", "/CN=clients",
            "-keyout", folder / "client-ca.key", "-out", folder / "client-ca.crt")
        self.control("start", str(os.getpid()))
        self.control("controllers")
        self.url = (folder / "url").read_text().strip()
        self.ca_file = folder / "ca.crt"
        self._token = (folder / "admin.token").read_text().strip()
        self._tls = ssl.create_default_context(cafile=self.ca_file)

    def control(self, command: str, *arguments: str) -> None:
        run(REPOSITORY / "tests/kubernetes/server.sh", command, self.folder, *arguments)

    def certify(self, user: str, certificate: Path, key: Path) -> None:
        run("openssl", "req", *NEW_KEY, "-subj", f"/CN={user}", "-keyout", key, "-out", certificate,
            "-CA", self.folder / "client-ca.crt", "-CAkey", self.folder / "client-ca.key")

    @contextmanager
    def request(self, method: str, path: str, body: Json | str | None = None,
                content_type: str = "application/json") -> Iterator[HTTPResponse]:
        connection = HTTPSConnection(self.url.removeprefix("https://"), context=self._tls,
                                     timeout=PATIENCE_SECONDS)
        with closing(connection):
            connection.request(
                method, path, json.dumps(body) if isinstance(body, dict) else body,
                {"Authorization": f"Bearer {self._token}", "Content-Type": content_type})
            reply = connection.getresponse()
            if reply.status >= 300:
                raise ApiError(f"{method} {path}: {reply.status} {reply.read().decode()}")
            yield reply

    def call(self, method: str, path: str, body: Json | None = None) -> Json:
        content_type = MERGE if method == "PATCH" else "application/json"
        with self.request(method, path, body, content_type) as reply:
            answer: Json = json.load(reply)
        return answer
