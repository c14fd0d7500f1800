"""Kibana's three calls for detection alerts, passed on to a real index over TLS, so that a real engine runs the queries."""
import contextlib
import json
import ssl
import threading
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

SET_STATUS = """ctx._source['kibana.alert.workflow_status'] = params.status;
ctx._source['kibana.alert.workflow_reason'] = params.reason"""
SET_TAGS = """def tags = ctx._source['kibana.alert.workflow_tags'];
tags.removeAll(params.tags_to_remove); tags.addAll(params.tags_to_add)"""


@contextlib.contextmanager
def in_front_of(call: Callable[[str, Any], Any], folder: Path) -> Iterator[str]:
    """`call` posts to a path under the index. Yields the URL."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if self.path.endswith("/search"):
                answer = call("_search", body)
            elif self.path.endswith("/tags"):
                script = {"source": SET_TAGS, "params": body["tags"]}
                answer = call("_update_by_query?refresh", {"query": {"terms": {"_id": body["ids"]}}, "script": script})
            else:
                script = {"source": SET_STATUS, "params": {"status": body["status"], "reason": body.get("reason")}}
                answer = call("_update_by_query?refresh", {"query": body["query"], "script": script})
            text = json.dumps(answer).encode()
            self.send_response(200)
            self.send_header("Content-Length", str(len(text)))
            self.end_headers()
            self.wfile.write(text)

        def log_message(self, *_: object) -> None:
            pass

    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(folder / "server.pem", folder / "server.key")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"https://127.0.0.1:{server.server_port}"
        server.shutdown()
