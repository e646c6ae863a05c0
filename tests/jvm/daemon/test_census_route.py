"""A census and a search for holders from the request to the agent's socket and back, with a scripted agent."""
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from connections import connect, is_closed
from control import answer, ask, begin, listed
from harness import wait_for
from records import (CANCEL, CENSUS, CENSUS_BEGIN, CENSUS_CLASS, CENSUS_END, CENSUS_PLACE, FIELD, GREETING, REPLY,
                     STATIC, STOP, SYNC, await_command, census, greeting, next_command, node, record, replay, sample)
from settings import configured

# Of four samples, the first two are held, no root leads to the third, and the last was not looked for.
PLACES = record(CENSUS_PLACE, 2, 0, 2, 1, 1) + record(CENSUS_PLACE, 0, 0, 1, 3)


@pytest.fixture
def connect_agent(socket_dir, cleanups):
    """Connects an agent that has four live samples of 200 bytes."""
    def start(daemon):
        connection = cleanups.enter_context(connect(socket_dir / "agent.sock"))
        connection.sendall(GREETING + replay(*[sample()] * 4, last=4))
        wait_for(lambda: (listed(daemon, "live_bytes"), listed(daemon, "state")) == ([800], ["running"]), "the replay")
        return connection
    return start


@pytest.fixture
def agent(daemon, connect_agent):
    return connect_agent(daemon)


def start(daemon, agent, route="census"):
    """The request, and the id of its command."""
    request = begin(daemon, "POST", route)
    return request, await_command(agent, CENSUS)[0]


def take(daemon, agent, route="census", **parts):
    request, command = start(daemon, agent, route)
    agent.sendall(census(command, places=PLACES, **parts) + record(REPLY, command, ""))
    return answer(request)


def stored(product, daemon):
    """The latest census in a snapshot, and takes no new one."""
    path = product.cwd / "stored.hprof"
    path.write_bytes(ask(daemon, "GET", "snapshot"))
    return product.json("census", path)


def lose(daemon, agent):
    agent.close()
    wait_for(lambda: listed(daemon, "state") == ["lost"], "the loss")


@pytest.mark.quick
def test_holders_and_their_census_outlast_the_jvm_and_the_daemon(product, daemon, start_daemon, agent):
    with ThreadPoolExecutor() as pool:
        running = pool.submit(product.ctl, "holders", env={**os.environ, "LC_ALL": "C"})
        command, pause = await_command(agent, CENSUS)
        agent.sendall(census(command, places=PLACES) + record(REPLY, command, ""))
    result = running.result()
    assert pause == 3000 and "paused the JVM once, for 7 ms" in result.stderr
    assert "50%  static a.Shop.ALL -> Item.buffer" in result.stdout and "25%  (unknown)" in result.stdout
    lose(daemon, agent)
    daemon.stop()
    start_daemon()
    saved = product.json("holders")
    assert [(row["path"], row["live_bytes"], row["complete"]) for row in saved["rows"]] == [
        (["a.Shop.ALL", "a.Item.buffer"], 400, True), (["(unknown)"], 200, False)]
    (site,) = saved["sites"]
    assert (saved["walk"]["end"], site["unreachable_bytes"], site["searched_samples"]) == ("done", 200, 4)
    assert product.json("leaks")["holders"]["rows"] == saved["rows"]
    view = product.json("census")
    assert (view["rows"][0]["path"], view["census"]["unreached_bytes"]) == (["a.Shop.ALL", "a.Item.buffer"], 200)


def test_the_answer_names_a_census_that_is_in_the_snapshot_and_in_the_checkpoint(product, daemon, agent):
    assert take(daemon, agent, time_ms=77)["census"] == {"time_ms": 77}
    assert stored(product, daemon)["census"]["time_ms"] == 77
    wait_for(lambda: any(product.ctl("census", path, status=None).returncode == 0
                         for path in daemon.state_dir.glob("*.hprof.gz")), "the checkpoint")


@pytest.mark.parametrize("route, pause", [("census", 0), ("census?max_pause=2s", 2000), ("holders?max_pause=50", 50)])
def test_the_agent_is_told_which_pause_is_accepted(daemon, agent, route, pause):
    request = begin(daemon, "POST", route)
    assert await_command(agent, CENSUS)[1] == pause
    request.close()


def test_a_jvm_has_one_census_at_a_time_and_answers_other_commands_meanwhile(daemon, agent):
    first, command = start(daemon, agent)
    for route in ("census", "holders"):
        assert "already under way" in ask(daemon, "POST", route, 409)["error"]
    records = census(command)
    agent.sendall(records[:records.index(node(0, STATIC, "a.Shop.ALL", 1000))])
    stop = begin(daemon, "POST", "stop")
    agent.sendall(record(REPLY, await_command(agent, STOP)[0], ""))
    assert answer(stop)["totals"]["live_bytes"] == 800
    agent.sendall(records[records.index(node(0, STATIC, "a.Shop.ALL", 1000)):] + record(REPLY, command, ""))
    assert "census" in answer(first)


def test_a_refusal_voids_what_has_come_and_keeps_the_last_results(product, daemon, agent):
    rows = take(daemon, agent, "holders")["rows"]
    request, command = start(daemon, agent, "holders")
    agent.sendall(record(CENSUS_BEGIN, command) + node(0, STATIC, "a.Half.WAY") + record(REPLY, command, "too old"))
    assert "refused: too old" in answer(request, 409)["error"]
    agent.sendall(record(CENSUS_END))
    assert is_closed(agent)
    assert product.json("holders")["rows"] == rows != []
    assert product.json("census")["rows"][0]["path"][0] == "a.Shop.ALL"


@pytest.mark.parametrize("records, reason", [
    (node(0, STATIC, "a.B.C"), "has not sent all of it"),
    (node(0, STATIC, "a.B.C") + record(CENSUS_CLASS, "a.B") + record(CENSUS_END), "out of place"),
    (node(1, FIELD, "a.B.c") + record(CENSUS_END), "unknown parent"),
    (node(0, STATIC, "a.B.C", 9) + record(CENSUS_END, 0, 8), "hold more than"),
    (node(0, STATIC, "a.B.C") * 16385, "too many nodes"),
], ids=["no end", "order", "id", "sum", "bound"])
def test_an_agent_whose_census_makes_no_sense_is_dropped(product, daemon, agent, records, reason):
    request, command = start(daemon, agent)
    agent.sendall(record(CENSUS_BEGIN, command) + records + record(REPLY, command, ""))
    answer(request, 409)
    assert listed(daemon, "state") == ["lost"]
    (line,) = daemon.warnings
    assert reason in line
    product.ctl("census", status=1)


@pytest.mark.parametrize("route", ["census", "holders"])
def test_a_census_is_cancelled_when_its_client_leaves(daemon, agent, route):
    request, _ = start(daemon, agent, route)
    request.close()
    assert next_command(agent)[1] == CANCEL


def test_the_next_census_need_not_wait_for_the_answer_to_a_cancelled_one(product, daemon, agent):
    request, cancelled = start(daemon, agent)
    request.close()
    request = begin(daemon, "POST", "holders")
    assert next_command(agent)[1] == CANCEL
    command, _ = await_command(agent, CENSUS)
    agent.sendall(census(cancelled, "a.Late.ALL", places=PLACES) + record(REPLY, cancelled, "") +
                  census(command, "a.Wanted.ALL", places=PLACES) + record(REPLY, command, ""))
    assert answer(request)["rows"][0]["path"][0] == "a.Wanted.ALL"


def test_nothing_is_paused_for_a_client_that_has_left(daemon, agent):
    request = begin(daemon, "POST", "census")
    sync, *_ = next_command(agent)
    request.close()
    agent.sendall(record(REPLY, sync, ""))
    ask(daemon, "GET", "status")
    assert next_command(agent)[:2] == (sync + 1, SYNC)


def test_a_reconnection_voids_a_census_and_allows_the_next(daemon, agent, connect_agent):
    request, command = start(daemon, agent)
    agent.sendall(record(CENSUS_BEGIN, command))
    again = connect_agent(daemon)
    answer(request, 409)
    assert len(take(daemon, again, "holders")["rows"]) == 2


def test_an_unasked_census_is_in_the_post_mortem_of_a_jvm_that_is_killed_at_once(product, daemon, start_daemon, agent):
    agent.sendall(census(0, time_ms=500) + record(CENSUS_BEGIN, 0, 1, 600) + node(0, STATIC, "a.Half.WAY"))
    lose(daemon, agent)
    wait_for(lambda: list(daemon.state_dir.glob("*.hprof")), "the post-mortem")
    daemon.kill()
    start_daemon()
    view = product.json("census")
    assert (view["census"]["cause"], view["census"]["time_ms"], view["rows"][0]["bytes"]) == ("heap_full", 500, 1000)


def test_unasked_censuses_are_rationed_across_connections_and_asked_ones_are_not(product, daemon, agent, connect_agent):
    agent.sendall(b"".join(census(0, time_ms=time_ms) for time_ms in range(1, 4)))
    lose(daemon, agent)
    again = connect_agent(daemon)
    again.sendall(b"".join(census(0, time_ms=time_ms) for time_ms in range(4, 20)))
    assert stored(product, daemon)["census"]["time_ms"] == 4
    (line,) = daemon.warnings
    assert "nobody asked for" in line
    assert [take(daemon, again, time_ms=time_ms)["census"]["time_ms"] for time_ms in range(30, 36)] == [*range(30, 36)]


@pytest.mark.parametrize("ends", [False, True], ids=["on its way", "stored"])
def test_a_census_counts_against_its_users_share(product, start_daemon, send, ends):
    daemon = configured(start_daemon, product, max_memory_per_user="4m")

    def classes(count):
        return record(CENSUS_BEGIN) + b"".join(record(CENSUS_CLASS, f"{i:01000}") for i in range(count))
    agent = send(greeting(1) + replay() + ((classes(1500) + record(CENSUS_END)) * 3 if ends else classes(4096)))
    assert is_closed(agent)
    (line,) = daemon.warnings
    assert "max_memory_per_user" in line


def test_a_wrong_site_or_pause_is_refused_before_anything_is_paused(product, daemon, agent):
    refusal = product.ctl("holders", "--gc", "--site", "Absent", status=1).stderr
    assert "(no stack)" in refusal and "will pause" not in refusal
    assert "10 ms" in product.ctl("holders", "--max-pause", "9", status=2).stderr
    for route in ("census", "holders"):
        assert "10 ms" in ask(daemon, "POST", f"{route}?max_pause=9", 400)["error"]
        ask(daemon, "GET", route, 405)
