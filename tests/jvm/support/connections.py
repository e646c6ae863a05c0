"""Raw connections to the daemon, and whether it has answered or closed them."""
import select
import socket
from contextlib import suppress

from harness import PATIENCE


def connect(path):
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(str(path))
    connection.settimeout(PATIENCE)
    return connection


def is_closed(connection):
    """Waits until the daemon closes the connection or sends something."""
    with suppress(ConnectionResetError):
        return connection.recv(1) == b""
    return True


def is_quiet(connection):
    return not select.select([connection], [], [], 0)[0]
