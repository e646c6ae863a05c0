"""Who may do what, with real second users: processes under numeric ids that have no account."""
import grp
import json
import os
import select
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pytest

import harness
from connections import connect, is_closed, is_quiet
from control import ask, listed, occupy
from harness import PATIENCE, wait_for
from records import CENSUS, HELLO, REPLY, await_command, census, greeting, record, replay, sample
from settings import configured

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="only root can run processes as other users")

FIRST, SECOND, THIRD = 61001, 61002, 61003


def user(uid, **options):
    return {"user": uid, "group": uid, "extra_groups": [], **options}


@contextmanager
def acting_as(uid):
    """The kernel records the effective user of a socket that connects or listens."""
    os.seteuid(uid)
    try:
        yield
    finally:
        os.seteuid(0)


@pytest.fixture(scope="module")
def public(prefix, workloads):
    """Copies of the product and the workloads that any user can read."""
    with tempfile.TemporaryDirectory(prefix="hs-", dir="/tmp") as name:
        folder = Path(name)
        for pattern in ("*bin/heapsample*", "lib*/**/libheapsample.so"):
            for path in prefix.glob(pattern):
                copy = folder / path.relative_to(prefix)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(path, copy)
        shutil.copytree(workloads, folder / "classes")
        for path in [folder, *folder.rglob("*")]:
            path.chmod(0o755)
        yield folder


@pytest.fixture
def product(public, socket_dir):
    socket_dir.chmod(0o755)
    (socket_dir / "work").mkdir()
    return harness.Product(public, socket_dir, socket_dir / "work")


@pytest.fixture
def jvm_of(product, public, default_jdk, cleanups):
    """jvm_of(uid, "name") starts a JVM with the agent as that user, and returns its process once it is ready."""
    def start(uid, name):
        command = [default_jdk.tool("java"), "-Xmx64m", "-XX:-UsePerfData", product.agent_flag(f"name={name}"),
                   "-cp", public / "classes", "Sites"]
        process = cleanups.enter_context(subprocess.Popen(command, cwd=public, stdin=subprocess.PIPE,
                                                          stdout=subprocess.PIPE, **user(uid)))
        assert process.stdout.readline() == b"ready\n"
        return process
    return start


@pytest.fixture
def send_as(socket_dir, cleanups):
    def start(uid, data=b"", to="agent.sock"):
        with acting_as(uid):
            connection = cleanups.enter_context(connect(socket_dir / to))
        if data:
            connection.sendall(data)
        return connection
    return start


def names_seen(product, who):
    return sorted(jvm["name"] for jvm in json.loads(product.ctl("list", "--json", **who).stdout)["jvms"])


def test_targets_and_profiles_are_only_ones_own_and_metrics_are_not_for_everybody(daemon, send_as):
    send_as(FIRST, greeting(1, "mine") + replay())
    send_as(SECOND, greeting(2, "secret") + replay())
    wait_for(lambda: len(listed(daemon, "id")) == 2, "the agents")

    def get(uid, path):
        return send_as(uid, f"GET {path} HTTP/1.0\r\nHost: a\r\n\r\n".encode(), "control.sock").makefile("rb").read()
    assert b"mine" in get(FIRST, "/v1/targets") and b"secret" not in get(FIRST, "/v1/targets")
    for uid, path, status in [(FIRST, "/debug/pprof/heap", 200), (FIRST, "/debug/pprof/heap?jvm=secret", 404),
                              (FIRST, "/metrics", 403), (0, "/metrics", 200)]:
        assert get(uid, path).startswith(b"HTTP/1.0 %d" % status)


def test_a_user_sees_and_commands_only_their_own_jvms(product, daemon, start_daemon, jvm_of):
    jvm_of(FIRST, "mine")
    other = jvm_of(SECOND, "secret")
    wait_for(lambda: len(listed(daemon, "id")) == 2, "the agents")
    other_id = ask(daemon, "GET", "status?jvm=secret")["jvm"]["id"]

    def check_hidden():
        assert names_seen(product, user(FIRST)) == ["mine"]
        assert names_seen(product, user(THIRD)) == []
        for command in ("list", "top"):
            assert "no JVM of yours" in product.ctl(command, status=None, **user(THIRD)).stderr
        unknown = product.ctl("top", "nothing", status=1, **user(FIRST)).stderr
        assert "secret" not in unknown
        for command in ("status", "top", "stop", "start", "reset", "holders"):
            for target in ("secret", str(other.pid), other_id):
                refusal = product.ctl(command, target, status=1, **user(FIRST)).stderr
                assert refusal == unknown.replace("'nothing'", f"'{target}'")

    check_hidden()
    product.ctl("stop", **user(FIRST))
    assert [ask(daemon, "GET", f"status?jvm={name}")["agent"]["sampling"] for name in ("mine", "secret")] == \
        [False, True]
    other.kill()
    wait_for(lambda: "lost" in listed(daemon, "state"), "the loss")
    check_hidden()
    daemon.stop()
    assert not daemon.state_dir.stat().st_mode & 0o077
    again = start_daemon()
    wait_for(lambda: "running" in listed(again, "state"), "the agent's return")
    check_hidden()
    product.ctl("top", "secret", **user(SECOND))


@pytest.mark.quick
def test_the_group_sees_all(product, start_daemon, send_as):
    group = next(group for group in grp.getgrall() if group.gr_gid != 0)
    daemon = configured(start_daemon, product, group=group.gr_name)
    send_as(FIRST, greeting(1) + replay())
    wait_for(lambda: listed(daemon, "name"), "the agent")
    assert names_seen(product, user(SECOND, group=group.gr_gid)) == ["Fake"]
    assert names_seen(product, user(SECOND, extra_groups=[*range(62000, 62100), group.gr_gid])) == ["Fake"]
    assert names_seen(product, user(SECOND, extra_groups=[62000])) == []


def test_a_census_is_for_the_owner_root_and_the_group(product, start_daemon, send_as):
    group = next(group for group in grp.getgrall() if group.gr_gid != 0)
    daemon = configured(start_daemon, product, group=group.gr_name)
    agent = send_as(FIRST, greeting(1) + replay())
    wait_for(lambda: listed(daemon, "name"), "the agent")

    def post(uid, gid):
        os.setegid(gid)
        try:
            return send_as(uid, b"POST /v1/census?jvm=Fake HTTP/1.0\r\n\r\n", "control.sock").makefile("rb")
        finally:
            os.setegid(0)
    assert post(SECOND, SECOND).read().startswith(b"HTTP/1.0 404") and is_quiet(agent)
    for uid, gid in [(FIRST, FIRST), (0, 0), (SECOND, group.gr_gid)]:
        response = post(uid, gid)
        command, _ = await_command(agent, CENSUS)
        agent.sendall(census(command) + record(REPLY, command, ""))
        assert response.read().startswith(b"HTTP/1.0 200")


def test_the_daemons_own_user_and_root_see_all(product, jvm_of, cleanups):
    for folder in (product.dir, product.cwd):
        os.chown(folder, THIRD, THIRD)
    command = [product.program("heapsampled"), "--socket-dir", product.dir, "--state-dir", product.cwd]
    cleanups.callback(cleanups.enter_context(subprocess.Popen(command, **user(THIRD))).terminate)
    wait_for(lambda: product.ctl("list", status=None).returncode == 0, "the daemon")
    jvm_of(FIRST, "shop")
    wait_for(lambda: names_seen(product, user(THIRD)) == ["shop"], "the agent")
    assert (names_seen(product, {}), names_seen(product, user(SECOND))) == (["shop"], [])


def test_a_user_cannot_take_over_anothers_id(daemon, send_as):
    first = send_as(FIRST, greeting(7, "Owner") + replay(sample(), last=1))
    wait_for(lambda: listed(daemon, "samples") == [1], "the replay")
    (owner_id,) = listed(daemon, "id")
    send_as(SECOND, greeting(7, "Other") + replay(sample(), sample(), last=2))
    wait_for(lambda: listed(daemon, "samples") == [1, 2], "the second replay")
    assert is_quiet(first)
    assert listed(daemon, "state") == ["running"] * 2
    assert ask(daemon, "GET", f"status?jvm={owner_id}")["jvm"]["name"] == "Owner"


def test_a_user_cannot_use_up_the_others_jvms_or_memory(product, start_daemon, send_as):
    daemon = configured(start_daemon, product, max_jvms_per_user=1, max_memory_per_user="16m")
    send_as(FIRST, greeting(1) + replay() + sample() * 220000)
    assert is_closed(send_as(FIRST))
    send_as(SECOND, greeting(2) + replay() + sample() * 220000)
    wait_for(lambda: listed(daemon, "samples") == [220000] * 2, "the samples")
    assert listed(daemon, "state") == ["running"] * 2


def test_a_user_cannot_use_up_the_others_control_connections_and_none_lock_out_root(product, start_daemon, send_as):
    configured(start_daemon, product, max_control_connections=4, max_control_connections_per_user=2)
    for _ in range(2):
        occupy(partial(send_as, FIRST))
    assert "max_control_connections_per_user" in product.ctl("list", status=1, **user(FIRST)).stderr
    product.ctl("list", **user(SECOND))
    for _ in range(2):
        occupy(partial(send_as, SECOND))
    assert "max_control_connections allows" in product.ctl("list", status=1, **user(THIRD)).stderr
    product.ctl("list")


@pytest.mark.parametrize("listener, owner, trusted", [
    (0, THIRD, True), (FIRST, THIRD, True), (SECOND, SECOND, True), (SECOND, THIRD, False), (SECOND, FIRST, False),
], ids=["root", "own-user", "folder-owner", "stranger", "stranger-in-own-folder"])
def test_the_agent_talks_only_to_a_daemon_that_it_can_trust(product, jvm_of, listener, owner, trusted):
    os.chown(product.dir, owner, owner)
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(str(product.dir / "agent.sock"))
        (product.dir / "agent.sock").chmod(0o666)
        with acting_as(listener):
            server.listen()
        jvm_of(FIRST, "shop")
        assert select.select([server], [], [], PATIENCE)[0]
        with server.accept()[0] as connection:
            assert connection.recv(1) == (bytes([HELLO]) if trusted else b"")
