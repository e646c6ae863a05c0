"""The daemon through its real sockets, with real JVMs and with a scripted agent."""
from concurrent.futures import ThreadPoolExecutor

import pytest

from connections import connect
from control import answer, ask, begin, listed
from harness import MIB, wait_for
from records import DEATHS, GOODBYE, GREETING, HELLO, REPLY, record, replay, sample


@pytest.fixture
def peer(daemon, cleanups):
    """peer(b"...") connects to the agents' socket and sends that."""
    def start(data):
        connection = cleanups.enter_context(connect(daemon.dir / "agent.sock"))
        connection.sendall(data)
        return connection
    return start


@pytest.fixture
def fake(daemon, peer):
    """An agent with two live samples, that answers nothing by itself."""
    connection = peer(GREETING + replay(sample(), sample(), last=2))
    wait_for(lambda: listed(daemon, "live_bytes") == [400], "the replay")
    return connection


def test_many_jvms_are_kept_apart(daemon, start_jvm):
    jvms = {mebibytes: start_jvm("Sites", agent="interval=16k,rate=0") for mebibytes in (16, 32, 48, 64)}
    for mebibytes, jvm in jvms.items():
        jvm.send("keep", mebibytes)
    wait_for(lambda: len(listed(daemon, "pid")) == len(jvms), "the agents")
    for mebibytes, jvm in jvms.items():
        assert jvm.read_line() == "ok"
        assert ask(daemon, "POST", f"gc?jvm={jvm.pid}")["totals"]["live_bytes"] == \
            pytest.approx(mebibytes * MIB, abs=7 * MIB)
    error = ask(daemon, "GET", "status?jvm=Sites", 409)["error"]
    assert all(f"pid {jvm.pid}" in error for jvm in jvms.values())


def test_a_daemon_that_starts_late_or_again_has_the_whole_live_set(start_daemon, start_jvm):
    start_jvm("Sites", agent="interval=16k,rate=0").ask("keep", 64)
    for _ in range(2):
        daemon = start_daemon()
        wait_for(lambda: listed(daemon, "state") == ["running"], "the agent")
        assert ask(daemon, "POST", "gc")["totals"]["live_bytes"] == pytest.approx(64 * MIB, rel=0.12)
        daemon.kill()


@pytest.mark.quick
def test_commands_reach_the_agent_and_an_ended_jvm_stays_a_target(daemon, start_jvm):
    jvm = start_jvm("Sites")
    wait_for(lambda: listed(daemon, "pid") == [jvm.pid], "the agent")
    assert ask(daemon, "POST", "start?interval=64k&rate=0")["agent"]["interval"] == 65536
    jvm.ask("keep", 16)
    jvm.ask("churn", 16)
    assert not ask(daemon, "POST", "stop")["agent"]["sampling"]
    before, after = (ask(daemon, "POST", route)["totals"] for route in ("gc", "reset"))
    assert before["samples"] > before["collected_samples"] > 0
    assert after["samples"] == after["collected_samples"] == 0
    assert after["live_bytes"] == before["live_bytes"] > 0
    jvm.finish()
    assert ask(daemon, "GET", "status?jvm=Sites")["jvm"]["state"] == "exited"
    assert "has ended" in ask(daemon, "POST", "gc", 409)["error"]


def test_a_new_connection_replaces_the_old_and_counts_nothing_twice(daemon, peer, fake):
    again = peer(GREETING + replay(sample(2), sample(2), last=5))
    assert fake.recv(1) == b""
    wait_for(lambda: listed(daemon, "dropped_samples") == [2], "the second replay")
    assert (listed(daemon, "samples"), listed(daemon, "live_bytes")) == ([3], [400])
    again.sendall(record(99, "from a later release") + record(DEATHS, 0, 1, 2))
    again.close()
    wait_for(lambda: listed(daemon, "state") == ["lost"], "the loss")
    assert listed(daemon, "live_bytes") == [200]
    peer(GREETING + replay(last=5))
    wait_for(lambda: listed(daemon, "state") == ["running"], "the return")


def test_the_last_records_count_though_a_command_was_never_read(daemon, fake):
    assert ask(daemon, "GET", "status")["jvm"]["name"] == "Fake?"
    fake.sendall(sample() * 50000 + record(GOODBYE))
    fake.close()
    wait_for(lambda: listed(daemon, "state") == ["exited"], "the goodbye")
    assert listed(daemon, "samples") == [50002]


def test_a_command_fails_when_the_agent_refuses_or_goes(daemon, fake):
    client = begin(daemon, "POST", "stop")
    fake.sendall(record(REPLY, fake.recv(100)[2], "not now"))
    assert "refused: not now" in answer(client, 409)["error"]
    client = begin(daemon, "POST", "gc")
    fake.recv(100)
    fake.close()
    assert "has ended (lost)" in answer(client, 409)["error"]


@pytest.mark.quick
@pytest.mark.parametrize("data, reason", [
    (b"GET / HTTP/1.1\r\n\r\n", "greeting"),
    (record(HELLO, "heapsample", 99), "another version"),
    (GREETING + sample(), "out of place"),
    (GREETING + replay() + GREETING, "out of place"),
    (GREETING + replay(sample(stack=5)), "before it is defined"),
    (GREETING + b"\xff" * 100, "too long"),
], ids=["http", "version", "early", "greeting-twice", "undefined", "noise"])
def test_a_peer_that_sends_nonsense_is_dropped_with_one_line(daemon, peer, data, reason):
    assert peer(data).recv(1) == b""
    (line,) = daemon.warnings
    assert reason in line
    assert "running" not in listed(daemon, "state")


def test_snapshots_queue_and_outlive_clients_that_hang_up(daemon, fake):
    for _ in range(5):
        begin(daemon, "GET", "snapshot").close()
    with ThreadPoolExecutor(8) as pool:
        snapshots = list(pool.map(lambda pad: ask(daemon, "GET", f"snapshot?pad={pad}"), [0, 1] * 4))
    assert all(snapshot.startswith(b"JAVA PROFILE 1.0.") for snapshot in snapshots)
    assert [len(snapshot) > MIB for snapshot in snapshots] == [False, True] * 4


@pytest.mark.parametrize("method, route, status, words", [
    ("GET", "status", 404, "no JVM has connected"),
    ("GET", "nothing", 404, "no route"),
    ("GET", "gc", 405, "only POST"),
    ("GET", "status?jmv=1", 400, "no parameter 'jmv'"),
    ("GET", "status?jvm", 400, "name=value"),
    ("POST", "start?interval=2g", 400, "from 0 to 1g"),
    ("POST", "start?rate=%ff", 400, "a whole number"),
])
def test_a_wrong_request_is_explained(daemon, method, route, status, words):
    assert words in ask(daemon, method, route, status)["error"]


def test_a_second_daemon_refuses_and_the_first_removes_its_sockets(product, daemon, fake):
    assert "already running" in product.run(product.program("heapsampled"), status=1).stderr
    assert listed(daemon, "state") == ["running"]
    waiting = begin(daemon, "POST", "gc")
    fake.recv(100)
    daemon.stop()
    waiting.close()
    assert not list(daemon.dir.iterdir())


def test_a_file_in_the_place_of_a_socket_is_kept(product):
    (product.dir / "control.sock").write_text("mine")
    assert "in the way" in product.run(product.program("heapsampled"), status=1).stderr
    assert [path.read_text() for path in product.dir.iterdir()] == ["mine"]


@pytest.mark.parametrize("words", [["--garbage", "many"], ["--garbage"], ["--colour"], ["start"]])
def test_wrong_usage_exits_with_2(product, words):
    assert words[0] in product.run(product.program("heapsampled"), *words, status=2).stderr
