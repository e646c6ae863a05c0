"""The daemon as a service: its file of settings, reloads, and all that it does for systemd."""
import fcntl
import os
import re
import signal
import socket
import subprocess

import pytest

from harness import CHECKOUT, PATIENCE, end, wait_for
from settings import check
from units import copy_units, tool

SOCKETS = ("control.sock", "agent.sock")


@pytest.fixture
def conf(product):
    path = product.cwd / "heapsampled.conf"
    path.write_text("[daemon]\ngarbage = 7\n")
    return path


@pytest.fixture
def spawn(product, cleanups):
    """Starts a command, which is ended after the test. Its stderr goes to the file `log`."""
    def start(*command, **options):
        with (product.cwd / "log").open("a") as log:
            process = subprocess.Popen([str(word) for word in command], stderr=log, **options)
        cleanups.callback(end, process)
        cleanups.callback(process.terminate)
        return process
    return start


@pytest.fixture
def activate(product, spawn):
    """Listens as systemd does, and starts the daemon at the first connection."""
    def start(*names):
        process = spawn(tool("systemd-socket-activate"), *(f"--listen={product.dir / name}" for name in names),
                        product.program("heapsampled"), "--config", os.devnull)
        wait_for(lambda: (product.cwd / "log").read_text().count("Listening on") == len(names), "the sockets")
        return process
    return start


def test_flags_win_over_the_file_and_a_check_makes_nothing(product, conf):
    assert "\ngarbage = 7\n" in check(product, "--config", conf).stdout
    assert "\ngarbage = 9\n" in check(product, "--garbage", 9, "--config", conf).stdout
    assert list(product.dir.iterdir()) == []


def test_a_misspelt_group_gets_a_warning(product, conf):
    conf.write_text("group = no-such-group\n")
    assert "no group 'no-such-group'" in check(product, "--config", conf).stderr
    conf.write_text("group = root\n")
    assert check(product, "--config", conf).stderr == ""


def test_the_example_shows_every_default(product, conf, monkeypatch):
    monkeypatch.delenv("HEAPSAMPLE_DIR")
    example = CHECKOUT / "daemon" / "heapsampled.conf"
    defaults = check(product, "--config", os.devnull).stdout
    assert re.findall(r"^#(\w+ = .*)", example.read_text(), re.M) == defaults.splitlines()[1:]
    assert check(product, "--config", example).stdout == defaults


@pytest.mark.parametrize("options", [["--check"], []])
def test_a_wrong_or_missing_file_is_refused(product, conf, options):
    command = [product.program("heapsampled"), *options, "--config", conf]
    conf.write_text("[daemon]\ngarbage = many\n")
    assert f"{conf}:2: garbage is 'many', but must be a whole number" in product.run(*command, status=1).stderr
    conf.unlink()
    assert f"can't read {conf}: No such file" in product.run(*command, status=1).stderr


@pytest.mark.quick
def test_a_reload_applies_a_good_file_and_nothing_of_a_bad_one(product, conf, start_daemon, start_jvm):
    daemon = start_daemon("--config", conf)

    def garbage_after(text, outcome):
        conf.write_text(text)
        daemon.process.send_signal(signal.SIGHUP)
        wait_for(lambda: outcome in daemon.log, outcome)
        jvm = start_jvm("Sites", agent="interval=16k,rate=0")
        wait_for(lambda: jvm.pid in [listed["pid"] for listed in product.json("list")["jvms"]], "the agent")
        jvm.ask("churn", 16)
        product.ctl("top", jvm.pid, "--gc")
        return sum(row["samples"] for row in product.json("garbage", jvm.pid, "--recent")["rows"])

    assert garbage_after("garbage = 11\n", "reloaded the settings") == 11
    assert garbage_after("garbage = 13\nwrong = 1\n", "keeping the old settings") == 11
    assert f"{conf}:2: unknown key 'wrong'" in daemon.log


@pytest.mark.parametrize("names", [SOCKETS, SOCKETS[::-1], SOCKETS[1:]], ids="+".join)
def test_a_jvm_activates_the_daemon_which_leaves_inherited_sockets(product, activate, start_jvm, names):
    daemon = activate(*names)
    jvm = start_jvm("Sites")
    wait_for(lambda: "listening in" in (product.cwd / "log").read_text(), "the daemon")
    assert [listed["pid"] for listed in wait_for(lambda: product.json("list")["jvms"], "the agent")] == [jvm.pid]
    daemon.terminate()
    assert end(daemon) == 0
    assert {path.name for path in product.dir.glob("*.sock")} == set(names)


def test_a_lock_on_the_socket_folder_does_not_keep_out_an_activated_daemon(product, activate, cleanups):
    folder = os.open(product.dir, os.O_RDONLY)
    cleanups.callback(os.close, folder)
    fcntl.flock(folder, fcntl.LOCK_EX)
    activate(*SOCKETS)
    assert product.json("list")["jvms"] == []


def test_a_socket_of_another_name_is_refused(product, activate):
    daemon = activate("other.sock")
    with socket.socket(socket.AF_UNIX) as client:
        client.connect(str(product.dir / "other.sock"))
        assert end(daemon) == 1
    assert "must name agent.sock and control.sock" in (product.cwd / "log").read_text()


def test_a_daemon_started_by_hand_leaves_a_socket_that_another_listens_at(product):
    path = product.dir / "agent.sock"
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(path))
        listener.listen()
        assert "another program listens" in product.run(product.program("heapsampled"), status=1).stderr
    assert path.is_socket()


def test_it_tells_systemd_its_states_and_feeds_the_watchdog(product, conf, spawn):
    path = str(product.dir / "notify")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(path)
        manager.settimeout(PATIENCE)
        daemon = spawn(product.program("heapsampled"), "--config", conf,
                       env={**os.environ, "NOTIFY_SOCKET": path, "WATCHDOG_USEC": "400000"})

        def next_state():
            return wait_for(lambda: manager.recv(256).split()[0].replace(b"WATCHDOG=1", b""), "a state")

        assert manager.recv(256) == b"READY=1"
        assert [manager.recv(256), manager.recv(256)] == [b"WATCHDOG=1"] * 2
        conf.write_text("wrong")
        daemon.send_signal(signal.SIGHUP)
        assert [next_state(), next_state()] == [b"RELOADING=1", b"READY=1"]
        daemon.terminate()
        assert next_state() == b"STOPPING=1"
    assert end(daemon) == 0


@pytest.mark.parametrize("offset, start", [(0, "<3>can't read"), (1, "heapsampled: can't read")])
def test_lines_have_priorities_only_in_the_journal(product, offset, start):
    path = product.cwd / "journal"
    with path.open("w") as journal:
        stream = f"{path.stat().st_dev}:{path.stat().st_ino + offset}"
        check(product, "--config", "absent", status=1, stderr=journal, env={**os.environ, "JOURNAL_STREAM": stream})
    assert path.read_text().startswith(start)


def test_every_user_can_reach_the_sockets_whatever_the_umask(product, spawn):
    folder = product.dir / "new"
    spawn(product.program("heapsampled"), "--socket-dir", folder, umask=0o077)
    wait_for(lambda: all((folder / name).exists() for name in SOCKETS), "the sockets")
    assert [(folder / name).stat().st_mode & 0o777 for name in (".", *SOCKETS)] == [0o755, 0o666, 0o666]


@pytest.mark.quick
def test_the_units_are_valid_and_hardened(product):
    units = copy_units(product)
    assert "heapsampled" not in product.run(tool("systemd-analyze"), "verify", *units.iterdir()).stderr
    product.run(tool("systemd-analyze"), "security", "--offline=true", "--threshold=20", units / "heapsampled.service")


def test_sysusers_would_make_the_account(product):
    (product.cwd / "etc").mkdir()
    said = product.run(tool("systemd-sysusers"), "--dry-run", f"--root={product.cwd}",
                       product.prefix / "lib" / "sysusers.d" / "heapsample.conf").stderr
    assert re.findall(r"Creating (\w+) '?heapsample", said) == ["group", "user"]
