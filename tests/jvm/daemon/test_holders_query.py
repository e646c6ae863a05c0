"""A search for holders from the command to the socket and back, with a scripted agent."""
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from connections import connect
from control import answer, ask, begin, listed
from harness import wait_for
from records import CHAIN, GREETING, REPLY, WALK, record, replay, sample

SYNC, HOLDERS = 1, 5
UNKNOWN, UNREACHABLE, STATIC, FIELD = 0, 1, 2, 8
HELD = record(CHAIN, 2, 1, 1, 2, STATIC, "a.Shop.ALL", FIELD, "a.Item.buffer")
CUT = record(CHAIN, 1, 3, 2, UNKNOWN, "", FIELD, "a.Node.item")
UNMET = record(CHAIN, 1, 4, 1, UNREACHABLE, "")
ANSWER = HELD + CUT + UNMET + record(WALK, 1, 2, 50, 90)


@pytest.fixture
def agent(daemon, cleanups):
    """Has four live samples of 200 bytes."""
    connection = cleanups.enter_context(connect(daemon.dir / "agent.sock"))
    connection.sendall(GREETING + replay(*[sample()] * 4, last=4))
    wait_for(lambda: listed(daemon, "live_bytes") == [800], "the replay")
    return connection


def next_search(agent):
    """Answers each SYNC, and returns the id of the search that follows."""
    while True:
        _, length = agent.recv(2)
        command, verb, *_ = agent.recv(length)
        if verb == HOLDERS:
            return command
        assert verb == SYNC
        agent.sendall(record(REPLY, command, ""))


def search(daemon, agent, records, error="", status=200):
    request = begin(daemon, "POST", "holders")
    agent.sendall(records + record(REPLY, next_search(agent), error))
    return answer(request, status)


@pytest.mark.quick
def test_a_partial_result_is_shown_and_outlasts_the_jvm_and_the_daemon(product, daemon, start_daemon, agent):
    with ThreadPoolExecutor() as pool:
        running = pool.submit(product.ctl, "holders", env={**os.environ, "LC_ALL": "C"})
        agent.sendall(ANSWER + record(REPLY, next_search(agent), ""))
    result = running.result()
    assert "50%  static a.Shop.ALL -> Item.buffer" in result.stdout
    assert "25%  (unknown) -> Node.item" in result.stdout and "larger --max-pause" in result.stdout
    assert "25%  holder not found" in result.stdout and "rough shares" in result.stdout
    assert "will pause" in result.stderr and "paused the JVM 2 times" in result.stderr
    agent.close()
    wait_for(lambda: listed(daemon, "state") == ["lost"], "the loss")
    daemon.stop()
    start_daemon()
    saved = product.json("holders")
    assert [(row["path"], row["live_bytes"], row["complete"]) for row in saved["rows"]] == [
        (["a.Shop.ALL", "a.Item.buffer"], 400, True), (["(unknown)", "a.Node.item"], 200, False)]
    assert (saved["walk"]["end"], saved["sites"][0]["unreachable_bytes"]) == ("pause", 200)
    assert product.json("leaks")["holders"]["rows"] == saved["rows"]
    assert "static a.Shop.ALL" in product.ctl("leaks").stdout


@pytest.mark.parametrize("partial", [ANSWER, HELD + record(WALK, 0, 2, 50, 90)], ids=["a limit", "no root"])
def test_a_partial_result_is_shown_but_does_not_replace_a_complete_one(product, daemon, start_daemon, agent, partial):
    def shown(records):
        with ThreadPoolExecutor() as pool:
            running = pool.submit(product.json, "holders")
            agent.sendall(records + record(REPLY, next_search(agent), ""))
        return running.result()

    def roots(result):
        return [row["path"][0] for row in result["rows"]]

    def complete(root):
        return record(CHAIN, 4, 1, 1, 1, 1, 1, STATIC, root) + record(WALK, 0, 2, 50, 90)
    assert search(daemon, agent, partial)["saved"] and search(daemon, agent, complete("a.Old.ALL"))["saved"]
    assert not search(daemon, agent, partial)["saved"]
    assert roots(shown(complete("a.New.ALL"))) == ["a.New.ALL"]
    assert roots(shown(partial)) == ["a.Shop.ALL", "(unknown)"]
    assert roots(product.json("holders", product.snapshot())) == ["a.New.ALL"]
    daemon.stop()
    start_daemon()
    assert roots(product.json("holders")) == ["a.New.ALL"]


def test_a_jvm_has_one_search_at_a_time_and_a_refusal_keeps_the_last_result(product, daemon, agent):
    first = begin(daemon, "POST", "holders")
    command = next_search(agent)
    assert "searched already" in ask(daemon, "POST", "holders", 409)["error"]
    agent.sendall(ANSWER + record(REPLY, command, ""))
    rows = answer(first)["rows"]
    assert "too large" in search(daemon, agent, b"", "too large", 409)["error"]
    agent.close()
    assert product.json("leaks")["holders"]["rows"] == rows != []


@pytest.mark.parametrize("records", [HELD, ANSWER + HELD, record(CHAIN, 1, 9, 1, STATIC, "a.B.C") + ANSWER],
                         ids=["no end", "after the end", "not asked for"])
def test_an_agent_whose_answer_makes_no_sense_is_dropped(product, daemon, agent, records):
    search(daemon, agent, records, status=409)
    assert listed(daemon, "state") == ["lost"]
    assert "no saved search" in product.ctl("holders", status=1).stderr


def test_a_search_whose_reply_is_out_of_order_fails(daemon, agent):
    request = begin(daemon, "POST", "holders")
    command = next_search(agent)
    agent.sendall(record(REPLY, command + 1, "") + record(REPLY, command, ""))
    assert "was lost" in answer(request, 409)["error"]
    assert search(daemon, agent, ANSWER)["rows"]


def test_views_work_during_a_search_whose_result_is_kept_though_its_client_left(product, daemon, agent):
    request = begin(daemon, "POST", "holders")
    command = next_search(agent)
    request.close()
    agent.sendall(HELD)
    assert product.json("top")["totals"]["live_bytes"] == 800
    agent.sendall(ANSWER.removeprefix(HELD) + record(REPLY, command, ""))
    wait_for(lambda: any((product.json("leaks", path).get("holders") or {}).get("rows")
                         for path in daemon.state_dir.glob("*.hprof.gz")), "the checkpoint")


def test_nothing_is_paused_for_a_client_that_has_left(daemon, agent):
    request = begin(daemon, "POST", "holders")
    sync = agent.recv(100)[2]
    request.close()
    agent.sendall(record(REPLY, sync, ""))
    ask(daemon, "GET", "status")
    assert agent.recv(100)[2:4] == bytes([sync + 1, SYNC])


def test_a_reconnection_ends_a_search_and_allows_the_next(daemon, agent, cleanups):
    request = begin(daemon, "POST", "holders")
    next_search(agent)
    agent.sendall(HELD)
    again = cleanups.enter_context(connect(daemon.dir / "agent.sock"))
    again.sendall(GREETING + replay(*[sample()] * 4, last=4))
    answer(request, 409)
    assert len(search(daemon, again, ANSWER)["rows"]) == 2


def test_a_wrong_site_or_pause_is_refused_before_anything_is_paused(product, daemon, agent):
    refusal = product.ctl("holders", "--gc", "--site", "Absent", status=1).stderr
    assert "(no stack)" in refusal and "will pause" not in refusal
    assert "10 ms" in product.ctl("holders", "--max-pause", "9", status=2).stderr
    assert "10 ms" in ask(daemon, "POST", "holders?max_pause=9", 400)["error"]
    ask(daemon, "GET", "holders", 405)
