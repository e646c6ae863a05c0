"""The fixtures that only the daemon's scenarios use."""
from contextlib import suppress

import pytest

from connections import connect


@pytest.fixture
def send(socket_dir, cleanups):
    """send(b"...") connects to a socket of the daemon, and sends as much of that as the daemon takes."""
    def start(data, to="agent.sock"):
        connection = cleanups.enter_context(connect(socket_dir / to))
        with suppress(ConnectionError):
            connection.sendall(data)
        return connection
    return start
