"""No request, argument or message of the program leaves the JVM, or reaches what we write or show."""
import gzip
import re
import select
import shutil
import socket
import threading

import pinned
import pytest

from harness import CHECKOUT, PATIENCE, UNHURRIED, line_of, wait_for

WITH_WHOLE_NAMES = CHECKOUT / "tests" / "fixtures" / "format-1"
PRIVATE = re.compile(rb"4111111111111111|someone|example\.org|/pay")


def assert_nothing_private_is_written(product, target):
    for command, name in [("snapshot", "a.hprof"), ("snapshot", "a.pb.gz"), ("snapshot", "a.collapsed"),
                          ("snapshot --peak", "b.hprof"), ("report", "a.html")]:
        product.ctl(*command.split(), target, "--force", "-o", name)
        written = (product.cwd / name).read_bytes()
        assert not PRIVATE.search(gzip.decompress(written) if name.endswith(".gz") else written), command
    assert "http-worker-*" in [thread["thread"] for thread in product.json("top", "--by", "thread", target)["threads"]]


def relay(listener, daemon_socket, heard):
    """Passes one agent's connection on to the daemon, and notes what the agent sends."""
    with listener.accept()[0] as agent, socket.socket(socket.AF_UNIX) as daemon:
        daemon.connect(str(daemon_socket))
        while True:
            source = select.select([agent, daemon], [], [])[0][0]
            if not (data := source.recv(1 << 16)):
                return
            if source is agent:
                heard += data
            (daemon if source is agent else agent).sendall(data)


@pytest.mark.quick
def test_nothing_private_crosses_the_socket(product, daemon, start_jvm, cleanups):
    folder, heard = product.dir / "relay", bytearray()
    folder.mkdir()
    listener = cleanups.enter_context(socket.socket(socket.AF_UNIX))
    listener.settimeout(PATIENCE)
    listener.bind(str(folder / "agent.sock"))
    listener.listen()
    threading.Thread(target=relay, args=(listener, product.dir / "agent.sock", heard), daemon=True).start()

    jvm = start_jvm("Requests", "--mail=someone@example.org", agent=f"dir={folder}", flags=["-Xlog:jvmti=off"])
    jvm.ask("serve", 32)
    (incident,) = wait_for(lambda: product.json("list")["incidents"], "the incident")
    site = f"Requests.serve:{line_of('Requests', 'kept')}"
    (chain, *_) = product.json("holders", "--gc", "--site", site, *UNHURRIED)["rows"]
    assert chain["path"][0] == "ThreadLocal Requests.SESSION in thread http-worker-*"
    assert b"Java heap space" in heard and b"http-worker-*" in heard and not PRIVATE.search(heard)
    assert_nothing_private_is_written(product, incident["incident_of"])


def test_the_names_in_an_earlier_snapshot_are_not_passed_on(product):
    pinned.unpack_snapshots(WITH_WHOLE_NAMES, product)
    assert PRIVATE.search(gzip.decompress((product.cwd / "whole.hprof.gz").read_bytes()))
    assert_nothing_private_is_written(product, "whole.hprof.gz")


def test_the_names_from_an_earlier_agent_are_not_stored(product, cleanups):
    assert PRIVATE.search((WITH_WHOLE_NAMES / "agent.stream").read_bytes())
    daemon = pinned.start_daemon(product, cleanups)
    jvm = pinned.replay_stream(WITH_WHOLE_NAMES, product)
    daemon.stop()
    stored = (daemon.state_dir / f"{jvm}.hprof").read_bytes()
    assert b"http-worker-*" in stored and not PRIVATE.search(stored)


def test_the_names_in_an_earlier_post_mortem_are_not_served(product, start_port):
    state = shutil.copytree(WITH_WHOLE_NAMES / "state", product.cwd / "state", copy_function=shutil.copy)
    assert any(PRIVATE.search(path.read_bytes()) for path in state.iterdir())
    served = start_port().get("/v1/snapshot?jvm=Ended")
    assert b"http-worker-*" in served and not PRIVATE.search(served)
