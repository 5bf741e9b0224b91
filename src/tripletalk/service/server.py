"""Runs the application on a socket, beside the thread that loads the models."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from fastapi import FastAPI

from tripletalk.core.errors import Unavailable

SHUTDOWN_SECONDS = 20
# Longer than the usual proxy's, which would otherwise send requests down a closing connection.
KEEP_ALIVE_SECONDS = 75


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise Unavailable(f"Cannot listen on {host}:{port}: {error.strerror}. Try another --port or --host.") from None


@contextmanager
def serving(app: FastAPI, listener: socket.socket) -> Iterator[threading.Event]:
    """Serves until the block ends, and then finishes the requests in flight.

    The event is set when the server has stopped.
    """
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        server_header=False,
        ws="none",
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    server = uvicorn.Server(config)
    # Not `Thread.join`, which takes a thread for finished once Ctrl-C has interrupted the wait.
    stopped = threading.Event()

    def run() -> None:
        try:
            server.run([listener])
        finally:
            stopped.set()

    threading.Thread(target=run, name="http", daemon=True).start()
    try:
        yield stopped
    finally:
        server.should_exit = True
        stopped.wait()
