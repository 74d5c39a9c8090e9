"""Loopback servers that speak bare TCP, for replies that no proper server would give."""

import socketserver
import threading
import time
from contextlib import contextmanager


@contextmanager
def raw_server(talk):
    """Calls `talk(socket)` for each client. `called` and `hung_up` are events."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            server.called.set()
            try:
                talk(self.request)
            except OSError:
                server.hung_up.set()

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        server.port = server.server_address[1]
        server.called, server.hung_up = threading.Event(), threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def drip(drop, first=b""):
    """A server that never ends its reply, and is never silent long enough to time out."""

    def talk(connection):
        connection.sendall(first)
        while True:
            connection.sendall(drop)
            time.sleep(0.05)

    return talk
