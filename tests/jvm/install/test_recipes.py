"""What the manual and the examples tell a reader to paste opens nothing to other users or other hosts."""
import os
import re
import shlex
import shutil
import socket
import stat
import subprocess
from pathlib import Path

import pytest

from harness import CHECKOUT, PATIENCE, end, require, wait_for
from manual import PAGES, recipe, recipes

EXAMPLES = [CHECKOUT / "daemon" / "heapsampled.conf",
            *sorted(path for path in (CHECKOUT / "examples").rglob("*") if path.suffix in (".conf", ".yml", ".alloy"))]
NOT_LOOPBACK = r"(?!127\.0\.0\.1|localhost|\[::1\])"
HAZARDS = {
    "listens beyond loopback": rf"(--listen |listen = |-http[= ]|ssh .*-L ){NOT_LOOPBACK}\S*:\d",
    "runs jhat on the host's network": r"^(?!unshare .*--net ).*\bjhat \S+\.hprof",
    "suggests every address": r"\s:9477",
    "lets in other hosts": r"IPAddressAllow=(?!localhost$)",
    "crosses a network in the clear": rf'(http://|targets: \["){NOT_LOOPBACK}',
    "has the token on a command line": r"\$\((cat |< ?)\S*token|://[^/\s]*@",
    "writes a file that others can read": r"^(?!.*umask 077).*(\bcurl .* -o |\s> ?\S*(token|\.hprof|\.pb\.gz|\.html))",
    "installs a token that others can read": r"\binstall (?!-m 6[04]0 ).*token",
}


def is_private(path):
    return path.stat().st_size > 0 and stat.S_IMODE(path.stat().st_mode) & 0o077 == 0


@pytest.mark.quick
def test_no_recipe_has_a_known_hazard():
    texts = [(page, block) for page in PAGES for block in recipes(page)]
    texts += [(example, example.read_text()) for example in EXAMPLES]
    assert [f"{path.name} {hazard}: {line}" for path, text in texts for line in text.splitlines()
            for hazard, pattern in HAZARDS.items() if re.search(pattern, line)] == []


@pytest.fixture
def shell(product):
    """The options of a user's shell, with the usual umask. Stand-ins in `tools` come first on its PATH."""
    for name in ("curl", "openssl"):
        require(shutil.which(name), f"no {name}: run scripts/setup")
    (product.cwd / "tools").mkdir()
    path = [product.cwd / "tools", *(Path(product.program(name)).parent for name in ("heapsampled", "heapsamplectl"))]
    return {"cwd": product.cwd, "umask": 0o022,
            "env": {**os.environ, "PATH": ":".join(map(str, [*path, os.environ["PATH"]])), "HOME": str(product.cwd)}}


def stand_in(product, name, script):
    (product.cwd / "tools" / name).write_text(f"#!/bin/sh\n{script}\n")
    (product.cwd / "tools" / name).chmod(0o755)


@pytest.fixture
def reserved_port():
    """It is bound but not listening, so the kernel gives it to no other test, and the daemon may still take it."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


def test_the_recipes_for_the_port_work_and_show_the_token_to_nobody(product, shell, start_jvm, pprof, reserved_port):
    start_jvm("Sites", agent="name=Shop").ask("keep", 16)
    for name in ("curl", "go", "sed", "install"):
        stand_in(product, name, f'echo "$@" >>arguments; PATH={shlex.quote(os.environ["PATH"])} exec {name} "$@"')
    script = "\n".join(["trap 'kill $!; wait' EXIT", recipe("heapsampled --listen", "curl"), "read -r line",
                        recipe("pprof -top", "/debug/pprof/heap")]).replace("9477", str(reserved_port))
    with (product.cwd / "log").open("w") as log:
        process = subprocess.Popen(["sh", "-ec", script], stdin=subprocess.PIPE, stdout=log, stderr=log, **shell)
    try:
        wait_for(lambda: '"pid"' in product.ctl("top", "Shop", "--gc", "--json", status=None).stdout, "the agent")
    finally:
        process.communicate(b"\n", timeout=PATIENCE)
    printed, token = (product.cwd / "log").read_text(), (product.cwd / "token").read_text().strip()
    assert end(process) == 0, printed
    assert f"serving http://127.0.0.1:{reserved_port} " in printed
    assert "heapsample_build_info" in printed and "Sites.keep" in printed
    assert token not in printed + (product.cwd / "arguments").read_text()
    assert is_private(product.cwd / "token") and is_private(product.cwd / "heap.pb.gz")


def test_the_recipe_for_systemd_gives_settings_for_loopback(product, shell):
    stand_in(product, "systemctl", "true")
    (product.cwd / "etc" / "heapsample").mkdir(parents=True)
    (examples,) = product.prefix.glob("share/doc/*/examples")
    script = recipe("systemctl", "listen.conf").replace("/etc/", f"{product.cwd}/etc/")
    script = script.replace("/usr/share/doc/heapsample/examples", str(examples))
    product.run("bash", "-ec", script.replace("-g heapsample", f"-g {os.getgid()}"), **shell)
    settings = product.run("heapsampled", "--check", "--config", "etc/heapsample/heapsampled.conf", **shell)
    assert "listen = 127.0.0.1:9477\n" in settings.stdout and settings.stderr == ""
    assert "\nIPAddressAllow=localhost\n" in next(product.cwd.glob("etc/systemd/*/*/listen.conf")).read_text()


@pytest.mark.quick
def test_snapshots_that_a_recipe_fetches_are_private(product, shell, profiled_jvm):
    jvm = profiled_jvm("Sites", agent="name=Shop")
    stand_in(product, "ssh", 'shift; exec "$@"')
    product.run("sh", "-ec", recipe("curl --unix-socket", "/v1/snapshot").replace("4242", str(jvm.pid)), **shell)
    product.run("sh", "-ec", recipe("ssh", "heapsamplectl snapshot").splitlines()[0].replace("shop", "Shop"), **shell)
    files = sorted(product.cwd.glob("*.hprof"))
    assert [path.name for path in files if is_private(path)] == ["shop.hprof", "web1.hprof", "web2.hprof", "web3.hprof"]


def test_jhat_serves_only_a_network_of_its_own(product, shell, profiled_jvm, jdk8):
    if product.run("unshare", "--map-root-user", "--net", "true", status=None).returncode:
        pytest.skip("this user may not make a network namespace")
    profiled_jvm("Sites").ask("keep", 16)
    product.snapshot("--gc", name="java_pid4242.hprof")
    stand_in(product, "jhat", f'readlink /proc/self/ns/net >network; exec {shlex.quote(str(jdk8.tool("jhat")))} "$@"')
    product.run("sh", "-ec", recipe("unshare", "jhat"), **shell)
    assert (product.cwd / "network").read_text().strip() != os.readlink("/proc/self/ns/net")
    assert is_private(product.cwd / "sites.html") and "Sites.keep" in (product.cwd / "sites.html").read_text()
