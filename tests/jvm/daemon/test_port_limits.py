"""Clients of the port that are slow, too large or too many."""
import os
import resource
from contextlib import suppress
from pathlib import Path

import pytest

from connections import is_closed, is_quiet
from control import ask, listed
from harness import wait_for
from port_client import children_of, dial, fake_agent, open_files, request_text, wait_for_differences
from records import GOODBYE, record
from settings import configured


@pytest.fixture
def settings():
    return {}


@pytest.fixture
def port(product, start_port, settings):
    return configured(start_port, product, **settings)


@pytest.fixture
def send(port, cleanups):
    """send(b"...") connects to the port, and sends as much of that as the daemon takes."""
    def start(data=b""):
        connection = cleanups.enter_context(dial(port))
        with suppress(ConnectionError):
            connection.sendall(data)
        return connection
    return start


def limit_descriptors(port, count):
    pid = port.daemon.process.pid
    resource.prlimit(pid, resource.RLIMIT_NOFILE, (count, resource.prlimit(pid, resource.RLIMIT_NOFILE)[1]))


def test_slow_and_oversized_requests_are_cut_off(port, send):
    for oversized in (request_text(port, "/" + "a" * 20000), request_text(port, "/", more="A: b\r\n" * 20000),
                      request_text(port, "/", more="Content-Length: 1000000000\r\n")):
        with suppress(ConnectionResetError):
            assert send(oversized).recv(12) in (b"HTTP/1.1 400", b"HTTP/1.1 413")
    idle, slow = send(), send(b"GET / HTTP/1.1\r\nA: ")
    port.get("/metrics")

    def trickle():
        with suppress(ConnectionError):
            slow.send(b"x")
        return not is_quiet(slow)
    wait_for(trickle, "the end of the slow client")
    assert is_closed(slow) and is_closed(idle)


def test_idle_strangers_lock_out_neither_a_scraper_nor_an_agent(port, send, cleanups):
    fake_agent(port, cleanups)
    waiting = send(request_text(port, "/debug/pprof/heap?seconds=600"))
    wait_for_differences(port, 1)
    limit_descriptors(port, 64)
    strangers = [send() for _ in range(200)]
    port.get("/metrics")
    fake_agent(port, cleanups, 2, "Late")
    assert all(map(is_closed, strangers[:-16])) and is_quiet(waiting)
    assert port.daemon.log.count("the port has too many connections") == 1
    assert "can't accept" not in port.daemon.log


def test_stuck_children_and_a_full_queue_hold_up_only_the_port(port, send, cleanups):
    def saved():
        return list(port.daemon.state_dir.glob("*.hprof"))
    fake_agent(port, cleanups).sendall(record(GOODBYE))
    second = fake_agent(port, cleanups, 2, "Second")
    (post_mortem,) = wait_for(saved, "the post-mortem")
    wait_for(lambda: not children_of(port) and listed(port.daemon, "id"), "the end of its writer")
    post_mortem.unlink()
    os.mkfifo(post_mortem)  # a child that opens it waits for ever

    clients = [send(request_text(port, "/debug/pprof/heap?jvm=Fake")) for _ in range(40)]
    wait_for(lambda: sum(not is_quiet(client) for client in clients) == 8, "the refusals")
    assert {client.recv(12) for client in clients if not is_quiet(client)} == {b"HTTP/1.1 503"}
    stuck = children_of(port)
    assert len(stuck) == 2
    wait_for(lambda: not any("socket:" in name for child in stuck for name in open_files(child)), "closed sockets")
    assert ask(port.daemon, "GET", "snapshot?jvm=Second").startswith(b"JAVA PROFILE")
    second.sendall(record(GOODBYE))
    wait_for(lambda: len(saved()) == 2, "the second post-mortem")
    port.daemon.stop()


def test_clients_that_never_read_hold_no_place_in_the_queue(port, send, cleanups):
    fake_agent(port, cleanups).close()
    wait_for(lambda: listed(port.daemon, "state") == ["lost"], "the JVM's end")
    for _ in range(40):
        assert send(request_text(port, "/v1/snapshot?pad=1") * 8).recv(12) == b"HTTP/1.1 200"
    port.get("/metrics")


@pytest.mark.parametrize("settings", [{"listen_timeout": "8s"}], ids=["8s"])
def test_a_client_that_never_reads_is_cut_off_and_its_answer_freed(port, send, cleanups):
    def holds_an_answer():
        return "memfd:" in Path(f"/proc/{port.daemon.process.pid}/maps").read_text()
    fake_agent(port, cleanups)
    client = send(request_text(port, "/v1/snapshot?pad=1") * 64)  # more than the sockets' buffers take
    wait_for(holds_an_answer, "the answer")
    wait_for(lambda: "to the port: it was idle or too slow" in port.daemon.log, "the cut-off")
    wait_for(lambda: not holds_an_answer(), "the answer to be freed")
    with suppress(ConnectionResetError):
        while client.recv(1 << 20):
            pass
    assert b'daemon_dropped_connections_total{socket="port"} 1\n' in port.get("/metrics")


def test_waiting_differences_end_with_their_clients_and_with_the_daemon(port, send, cleanups):
    fake_agent(port, cleanups)
    *leaving, staying = [send(request_text(port, "/debug/pprof/heap?seconds=600")) for _ in range(8)]
    wait_for_differences(port, 8)
    port.get("/metrics")
    for client in leaving:
        client.close()
    wait_for_differences(port, 1)
    assert is_quiet(staying)
    port.daemon.stop()


def test_without_descriptors_the_port_pauses_and_then_serves(port, send):
    limit_descriptors(port, 3)  # the standard streams, so that no connection which ends can free one
    client = send(request_text(port, "/metrics"))
    wait_for(lambda: "can't accept a connection" in port.daemon.log, "the warning")
    limit_descriptors(port, 256)
    assert client.recv(12) == b"HTTP/1.1 200"
    assert port.daemon.log.count("can't accept a connection") < 100  # a spinning loop writes thousands
