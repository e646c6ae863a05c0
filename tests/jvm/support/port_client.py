"""Raw clients of the daemon's port, an agent for them to ask about, and what the daemon holds for them."""
import os
import socket
from contextlib import suppress
from pathlib import Path

from connections import connect
from control import ask
from harness import PATIENCE, wait_for
from records import greeting, replay, sample


def fake_agent(port, cleanups, agent_id=1, name="Fake"):
    """An agent with one live sample, that answers nothing."""
    connection = cleanups.enter_context(connect(port.daemon.dir / "agent.sock"))
    connection.sendall(greeting(agent_id, name) + replay(sample(), last=1))
    wait_for(lambda: (name, 1) in [(jvm["name"], jvm["samples"]) for jvm in port.json("/v1/jvms")["jvms"]], "the agent")
    return connection


def dial(port):
    host, _, number = port.address.rpartition(":")
    return socket.create_connection((host, int(number)), PATIENCE)


def request_text(port, path, method="GET", more=""):
    return f"{method} {path} HTTP/1.1\r\nAuthorization: Bearer {port.token}\r\n{more}\r\n".encode()


def open_files(pid):
    names = []
    for entry in os.scandir(f"/proc/{pid}/fd"):
        with suppress(FileNotFoundError):
            names.append(os.readlink(entry))
    return names


def children_of(port):
    pid = port.daemon.process.pid
    return Path(f"/proc/{pid}/task/{pid}/children").read_text().split()


def wait_for_differences(port, count):
    """Each holds a file and no child while it waits. A snapshot that is being made looks so only for an instant."""
    def holds():
        return sum("memfd:" in name for name in open_files(port.daemon.process.pid)) == count and not children_of(port)
    wait_for(lambda: holds() and ask(port.daemon, "GET", "jvms") and holds(), "the waiting differences")
