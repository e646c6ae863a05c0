"""One command on a real server that has neither agent nor daemon."""
import re

import pytest

from tomcat import Tomcat

SCREEN_LINES = 40


@pytest.fixture
def tomcat(default_jdk, tmp_path, cleanups):
    server = Tomcat(default_jdk, tmp_path / "tomcat")
    cleanups.callback(server.kill)
    server.wait_until_ready()
    return server


def test_a_census_names_the_session_map_and_its_size(product, tomcat):
    sessions, cart = 3000, 20_000
    tomcat.visit(sessions, cart)
    row = product.json("census", tomcat.pid)["rows"][0]
    assert row["path"][-2:] == ["org.apache.catalina.session.ManagerBase.sessions",
                                "java.util.concurrent.ConcurrentHashMap.table"]
    assert sessions * cart < row["bytes"] < sessions * (cart + 1000)
    assert row["retained_bytes"] > sessions * cart
    assert row["entries"] == sessions

    text = product.ctl("census", tomcat.pid).stdout
    assert "ManagerBase.sessions → ConcurrentHashMap.table" in text
    assert len(text.splitlines()) <= SCREEN_LINES


def test_a_census_counts_the_loaders_of_old_deployments_and_says_what_keeps_them(product, tomcat):
    for _ in range(20):
        tomcat.redeploy()
    census = product.json("census", tomcat.pid)
    loaders, = [entry for entry in census["loaders"] if "WebappClassLoader" in entry["class"]]
    assert loaders["count"] == 21
    kept = [keeper for keeper in loaders["kept_by"] if keeper["path"][0].startswith("ThreadLocal Shop.CONTEXT in ")]
    assert sum(keeper["count"] for keeper in kept) == 20

    text = " ".join(product.ctl("census", tomcat.pid).stdout.split())
    assert re.search(r"21 \S*WebappClassLoader.* 20 .*ThreadLocal Shop\.CONTEXT", text), text
