"""The server of tests/netty on Debian's Netty, and a client for it."""
import socket
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import harness

SOURCE = harness.CHECKOUT / "tests" / "netty" / "Relay.java"
JARS = [Path(f"/usr/share/java/{name}.jar")
        for name in ("netty-buffer", "netty-common", "netty-resolver", "netty-transport", "jctools-core")]
DECODED_BYTES = 32 * 1024


def class_path(jdk, built_once):
    harness.require(all(jar.exists() for jar in JARS), "no Netty: install the Debian package libnetty-java")
    jars = ":".join(map(str, JARS))
    classes = built_once("netty", lambda folder: subprocess.run(
        [jdk.tool("javac"), "--release", "11", "-cp", jars, "-d", folder, SOURCE], check=True))
    return f"{classes}:{jars}"


@contextmanager
def visited(port, per_second, size):
    """Sends messages of that size at a steady rate meanwhile."""
    done = threading.Event()

    def send():
        with socket.create_connection(("127.0.0.1", port), harness.PATIENCE) as server, server.makefile() as replies:
            start, sent = time.monotonic(), 0
            while not done.wait(start + sent / per_second - time.monotonic()):
                server.sendall(bytes(size))
                left, sent = size, sent + 1
                while left:
                    left -= int(replies.readline())
    with ThreadPoolExecutor(1) as pool:
        client = pool.submit(send)
        try:
            yield
        finally:
            done.set()
            client.result()
