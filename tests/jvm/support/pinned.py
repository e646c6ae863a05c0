"""What a release stored, in a folder of tests/fixtures, and the ways in which the product gets to see it."""
import json
import lzma
import os
import shutil
import socket

from harness import PATIENCE, Daemon, wait_for


def unpack_snapshots(release, product):
    """A plain snapshot is padded to over 1 MiB, so it is kept in xz."""
    for path in (release / "snapshots").iterdir():
        if path.suffix == ".xz":
            (product.cwd / path.stem).write_bytes(lzma.decompress(path.read_bytes()))
        else:
            shutil.copy(path, product.cwd)


def start_daemon(product, cleanups):
    """One that keeps files of any age."""
    settings = product.cwd / "heapsampled.conf"
    settings.write_text("state_max_age = 36500d\n")
    daemon = Daemon(product, "--config", settings)
    cleanups.callback(daemon.stop)
    daemon.wait_until_ready()
    return daemon


def restore_state(release, product):
    """A summary counts only while its snapshot has the time that it names, and git keeps no times."""
    state = shutil.copytree(release / "state", product.cwd / "state")
    for summary in state.glob("*.json"):
        _, seconds, nanoseconds = json.loads(summary.read_text())["stamp"]
        (snapshot,) = state.glob(f"{summary.stem}.hprof*")
        os.utime(snapshot, ns=(seconds * 10**9 + nanoseconds,) * 2)


def replay_stream(release, product):
    """Plays the agent to the product's daemon, and returns the id of the JVM once that has exited."""
    with socket.socket(socket.AF_UNIX) as agent:
        agent.settimeout(PATIENCE)
        agent.connect(str(product.dir / "agent.sock"))
        agent.sendall((release / "agent.stream").read_bytes())
        (jvm,) = wait_for(lambda: [jvm for jvm in product.json("list")["jvms"] if jvm["state"] == "exited"], "the exit")
    return jvm["id"]
