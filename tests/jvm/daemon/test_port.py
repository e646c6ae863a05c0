"""The TCP port's routes, token and settings. test_port_limits.py has the clients that misbehave."""
import base64
import json
import os
import re
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

import manual
from connections import is_quiet
from harness import Port, wait_for
from port_client import dial, fake_agent, request_text, wait_for_differences
from records import sample
from settings import check, configured
from units import copy_units, tool

READS = ["/", "/metrics", "/debug/pprof/heap", "/debug/pprof/allocs", "/v1/targets", "/v1/jvms", "/v1/status",
         "/v1/snapshot"]


def pprof_total(pprof, source, *options):
    """The sample type that Go's pprof shows for a file or a URL, and its total."""
    shown = pprof("-top", "-unit=B", *options, source)
    return re.search(r"Type: (\w+)", shown)[1], int(re.search(r"of (-?\d+)B? total", shown)[1])


def reload(daemon):
    def reloads():
        return len(re.findall("reloaded the settings|the reload failed", daemon.log))
    before = reloads()
    daemon.process.send_signal(signal.SIGHUP)
    wait_for(lambda: reloads() > before, "the reload")


def status_with(port, authorization):
    return port.request("/", headers={"Authorization": authorization}).status


@pytest.mark.quick
def test_pprof_reads_the_url_and_shows_the_bytes_of_top(product, pprof, port, start_jvm):
    jvm = start_jvm("Hoard")
    jvm.ask("fill", 32)
    jvm.ask("churn", 64)
    port.wait_for_jvms(jvm)
    product.ctl("top", "--gc")
    product.ctl("stop")
    totals = product.json("top", "--gc")["totals"]
    assert pprof_total(pprof, port.url + "/debug/pprof/heap") == \
        ("inuse_space", pytest.approx(totals["live_bytes"], rel=1e-3))
    assert pprof_total(pprof, f"{port.url}/debug/pprof/allocs?jvm={jvm.pid}&debug=0&gc=0&timeout=30") == \
        ("alloc_space", pytest.approx(totals["alloc_bytes"], rel=1e-3))
    assert "no JVM has the pid, name or id 'Nobody'" in pprof(port.url + "/debug/pprof/heap?jvm=Nobody", fails=True)


def test_a_difference_has_only_what_came_meanwhile_and_ends_with_its_jvm(product, pprof, port, cleanups):
    agent = fake_agent(port, cleanups)
    assert pprof_total(pprof, port.url + "/debug/pprof/allocs", "-seconds=1") == ("alloc_space", 0)
    with ThreadPoolExecutor() as pool:
        difference = pool.submit(port.get, "/debug/pprof/allocs?seconds=600")
        wait_for_differences(port, 1)
        agent.sendall(sample() + sample())
        wait_for(lambda: port.json("/v1/jvms")["jvms"][0]["alloc_bytes"] == 600, "the samples")
        agent.close()
        (product.cwd / "difference").write_bytes(difference.result())
    assert pprof_total(pprof, "difference") == ("alloc_space", 400)
    assert pprof_total(pprof, port.url + "/debug/pprof/allocs") == ("alloc_space", 600)
    assert b"has ended" in port.get("/debug/pprof/heap?seconds=1m30s", 409)


def test_a_difference_across_a_reset_is_refused(product, port, start_jvm):
    jvm = start_jvm("Hoard")
    port.wait_for_jvms(jvm)
    with ThreadPoolExecutor() as pool:
        difference = pool.submit(port.get, "/debug/pprof/allocs?seconds=600", 409)
        wait_for_differences(port, 1)
        product.ctl("reset")
        jvm.finish()
        assert b"were reset" in difference.result()


def test_each_running_jvm_is_a_target_at_the_address_that_was_asked(port, cleanups):
    assert port.json("/v1/targets") == []
    first, _ = fake_agent(port, cleanups, 1, 'a "b"'), fake_agent(port, cleanups, 2, "Other")
    groups = port.json("/v1/targets")
    assert groups[0] == {"targets": [port.address], "labels": {
        "__param_jvm": "00000001", "jvm_id": "00000001", "pid": str(os.getpid()), "service_name": 'a "b"',
        "instance": f"{port.address}/00000001"}}
    assert groups[1]["labels"]["instance"] == f"{port.address}/00000002"
    everything, one = port.get("/metrics"), port.get("/metrics?jvm=00000001")
    assert b"00000001" in everything and b"00000002" in everything
    assert b"heapsample_jvm_" in one and b"Other" not in one
    labels = f'jvm_id="00000001",pid="{os.getpid()}",service_name="a \\"b\\""'.encode()
    assert labels in one.splitlines()[0] and one.startswith(b"# ") and one.count(b"jvm_id") == 1
    by_name = [line for line in port.get("/metrics?jvm=Other").splitlines() if not line.startswith(b"#")]
    assert by_name and all(b'{jvm_id="00000002",' in line for line in by_name)
    assert b"several JVMs" in port.get("/debug/pprof/heap", 409)
    first.close()
    wait_for(lambda: port.json("/v1/targets") == groups[1:], "the end of the first")
    assert port.get("/metrics?jvm=00000001") == b""

    def targets_for(host):
        return port.request("/v1/targets", headers={"Authorization": f"Bearer {port.token}", "Host": host})
    for host in ("web-1.example:80", "[::1]:9", "proxy"):
        assert json.loads(targets_for(host).body)[0]["targets"] == [host]
    for host in ("", ":80", "a/b", 'a"', "a:99999", "u@a:1", "[nonsense]:1", "a" * 300):
        assert targets_for(host).status == 400, host


def test_nothing_on_the_port_reaches_an_agent_as_a_command(port, cleanups):
    agent = fake_agent(port, cleanups)
    commands = re.findall(r"`POST (/[\w/]+)`", manual.text())
    assert {"/v1/gc", "/v1/census", "/v1/holders", "/v1/start", "/v1/stop", "/v1/reset"} <= set(commands)
    for method in ("GET", "HEAD", "POST", "PUT", "DELETE"):
        assert {port.request(path, method).status for path in commands} == {403}
    for path in READS:
        refusal = port.request(path, "POST")
        assert (refusal.status, refusal.getheader("Allow")) == (405, "GET, HEAD")
        port.get(path + "?gc=1", 400)
    assert b"never forces a collection" in port.get("/debug/pprof/heap?gc=0&gc=1", 400)
    for query in ("seconds=0", "seconds=601", "seconds=-1", "seconds=1.5", "seconds=1.5s", "seconds=10m1s",
                  "seconds=1&seconds=2", "jvm=a&jvm=b", "debug=1", "interval=0"):
        assert query.partition("=")[0].encode() in port.get("/debug/pprof/heap?" + query, 400)
    assert is_quiet(agent)
    assert port.json("/v1/jvms")["jvms"][0]["alloc_bytes"] == 200


def test_head_has_no_body_and_the_index_has_every_route(port, cleanups):
    fake_agent(port, cleanups).close()
    assert re.findall(r"^/\S*", port.get("/").decode(), re.M) == READS
    with dial(port) as connection:
        connection.sendall(b"".join(request_text(port, path, "HEAD", "Host: a\r\n") for path in READS) +
                           request_text(port, "/nothing", "HEAD", "Connection: close\r\n"))
        *answers, rest = connection.makefile("rb").read().split(b"\r\n\r\n")
    assert [answer[:12] for answer in answers] == [b"HTTP/1.1 200"] * len(READS) + [b"HTTP/1.1 404"]
    assert all(re.search(rb"Content-Length: [1-9]", answer) for answer in answers) and rest == b""


@pytest.mark.quick
def test_only_the_whole_token_opens_the_port_and_it_is_never_shown(port):
    def basic(pair):
        return "Basic " + base64.b64encode(pair.encode()).decode()
    token = port.token
    for right in (f"Bearer {token}", f"bearer  {token}", token, f" {token}",
                  *(basic(f"{user}:{token}") for user in ("", "x", "xy"))):
        assert status_with(port, right) == 200
    for wrong in ("", "Bearer", "Bearer ", f"Bearer {token[:-1]}", f"Bearer {token}0", f"Bearer x{token[1:]}",
                  "Bearer " + "a" * 9000, basic(token), basic(f"{token}:"), basic(f"x:{token}\0"), "Basic !",
                  "Basic " + "A" * 15000, f"Digest {token}", token[:-1], f"{token}0", f"Basic {token}", " "):
        assert status_with(port, wrong) == 401, wrong
    for path in (*READS, "/v1/gc", "/nothing", f"/metrics?token={token}", f"/?access_token={token}"):
        refusal = port.request(path, headers={})
        assert refusal.status == 401 and refusal.getheader("WWW-Authenticate").startswith("Bearer")
        assert token.encode() not in refusal.body
    assert "from 127.0.0.1 to the port: the token is wrong" in port.daemon.log
    assert token[1:-1] not in port.daemon.log


@pytest.mark.parametrize("options", [["--check"], []])
def test_the_daemon_refuses_to_start_without_a_usable_token(product, options):
    def refusal(*more):
        return product.run(product.program("heapsampled"), "--config", os.devnull, "--listen", "127.0.0.1:0",
                           *options, *more, status=1).stderr
    assert re.search("--token-file.*listen_without_token = yes", refusal())
    os.mkfifo(product.cwd / "pipe")
    for name, text in {"empty": " \r\n", "lines": "secret\nsecret\n", "long": "secret" * 700}.items():
        (product.cwd / name).write_text(text)
    for name, why in {"missing": "No such file", "empty": "is empty", "lines": "one line", "long": "longer than",
                      "pipe": "not a regular file"}.items():
        said = refusal("--token-file", name)
        assert f" {name}" in said and why in said and "secret" not in said
    assert list(product.dir.iterdir()) == []


def test_a_reload_changes_the_token_and_never_leaves_the_port_unguarded(product, start_daemon):
    token_file, conf = product.cwd / "token", product.cwd / "heapsampled.conf"
    token_file.write_text("first")
    token_file.chmod(0o644)
    port = Port(configured(start_daemon, product, listen="127.0.0.1:0", listen_token_file=token_file,
                           listen_without_token="yes"), token_file)
    assert "every user may read the token file" in port.daemon.log
    assert "first" not in check(product, "--config", conf).stdout.replace(str(token_file), "")

    def accepted():
        reload(port.daemon)
        return [token for token in ("first", "second", "") if status_with(port, f"Bearer {token}") == 200]
    assert accepted() == ["first"]
    token_file.write_bytes(b"\xef\xbb\xbfsecond\r\n")
    assert accepted() == ["second"]
    token_file.write_text("")
    assert accepted() == ["second"]
    conf.write_text("listen_without_token = yes\n")
    assert accepted() == ["second"]
    assert "listen stays 127.0.0.1:0 until the daemon is restarted" in port.daemon.log


def test_the_waiver_opens_the_port_and_a_taken_port_is_named(product, start_daemon):
    port = Port(configured(start_daemon, product, listen="localhost:0", listen_without_token="YES"))
    assert port.request("/metrics", headers={}).status == 200
    assert "to anyone, without a token" in port.daemon.log
    said = product.run(product.program("heapsampled"), "--config", "heapsampled.conf", "--listen", port.address,
                       "--socket-dir", product.dir / "other", status=1).stderr
    assert f"can't listen at {port.address}: Address already in use" in said
    assert list((product.dir / "other").iterdir()) == []


def test_ipv6_is_written_in_brackets(start_port):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this host has no IPv6 loopback")
    port = start_port(listen="[::1]:0")
    assert port.address.startswith("[::1]:") and port.json("/v1/targets") == []


def test_the_drop_in_is_valid_and_opens_only_the_network(product):
    def exposed():
        checks = json.loads(product.run(tool("systemd-analyze"), "security", "--offline=true", "--json=short",
                                        service).stdout)
        return {check["name"] for check in checks if not check["set"]}
    service = copy_units(product) / "heapsampled.service"
    before = exposed()
    (example,) = product.prefix.glob("share/doc/*/examples/listen.conf")
    drop_in = service.with_suffix(".service.d") / "listen.conf"
    drop_in.parent.mkdir()
    drop_in.write_text(example.read_text().replace("#LoadCredential", "LoadCredential"))
    assert "heapsampled" not in product.run(tool("systemd-analyze"), "verify", service).stderr
    assert exposed() - before - {"IPAddressDeny="} == {"PrivateNetwork=", "RestrictAddressFamilies=~AF_(INET|INET6)"}


def test_a_profile_has_no_label_for_a_collector_to_make_series_of_unless_asked(product, port, start_jvm, pprof):
    jvm = start_jvm("Sites")
    port.wait_for_jvms(jvm)
    jvm.ask("churn", 64)
    for query, labelled in (("", False), ("?classes=1", True)):
        (product.cwd / "allocs.pb.gz").write_bytes(port.get("/debug/pprof/allocs" + query))
        assert ("class:[byte[]]" in pprof("-raw", "allocs.pb.gz")) == labelled
