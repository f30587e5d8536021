"""A real Prometheus, and the exporter that it scrapes."""

import json
import re
import threading
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlencode

from processes import PATIENCE_SECONDS, start, wait_for


def fetch(port: int, path: str, form: bytes | None = None) -> tuple[int, str]:
    with closing(HTTPConnection("127.0.0.1", port, timeout=PATIENCE_SECONDS)) as connection:
        connection.request("POST" if form else "GET", path, form,
                           {"Content-Type": "application/x-www-form-urlencoded"} if form else {})
        reply = connection.getresponse()
        return reply.status, reply.read().decode()


def serve(answer: Callable[[str, bytes], tuple[int, str]]) -> int:
    """Answers each path and body, for as long as this process lives. Returns the port."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, text = answer(self.path, body)
            with suppress(ConnectionError):
                self.send_response_only(status)
                self.send_header("Content-Length", str(len(text.encode())))
                self.end_headers()
                self.wfile.write(text.encode())

        do_POST = do_GET

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server.server_port


class Exporter:
    def __init__(self) -> None:
        self.sources: list[Callable[[], Iterable[str]]] = []
        self.port = serve(lambda path, body: (200, self._text()))

    def _text(self) -> str:
        return "".join(f"{line}\n" for source in self.sources[:] for line in source())


class Prometheus:
    def __init__(self, folder: Path, exporter: Exporter, scrape_interval: str = "500ms") -> None:
        self._folder = folder
        self.port = 0
        folder.mkdir()
        (folder / "config.yml").write_text(json.dumps({"scrape_configs": [{
            "job_name": "jobs", "scrape_interval": scrape_interval,
            "static_configs": [{"targets": [f"127.0.0.1:{exporter.port}"]}]}]}))
        self.start()

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def start(self) -> None:
        """After a kill, it has the same port and data."""
        log = self._folder / "log"
        log.write_text("")
        self._process = start("prometheus", f"--config.file={self._folder}/config.yml",
                              f"--storage.tsdb.path={self._folder}/data",
                              f"--web.listen-address=127.0.0.1:{self.port}", log=log)
        wait_for("Prometheus",
                 lambda: "Server is ready" in log.read_text() or self._process.poll() is not None)
        if self._process.poll() is not None:
            raise AssertionError(f"Prometheus did not start:\n{log.read_text()}")
        self.port = int(wait_for("its port", lambda: re.search(
            r'"Listening on" address=127\.0\.0\.1:(\d+)', log.read_text()))[1])

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def values(self, query: str) -> list[float]:
        _, text = fetch(self.port, "/api/v1/query?" + urlencode({"query": query}))
        return [float(series["value"][1]) for series in json.loads(text)["data"]["result"]]
