"""A client of the control socket that needs no heapsamplectl."""
import http.client
import json

from connections import connect
from harness import wait_for


def begin(daemon, method, route):
    client = http.client.HTTPConnection("daemon")
    client.sock = connect(daemon.dir / "control.sock")
    client.request(method, "/v1/" + route)
    return client


def answer(client, status=200):
    response = client.getresponse()
    body = response.read()
    client.close()
    assert response.status == status, body
    return json.loads(body) if response.getheader("Content-Type") == "application/json" else body


def ask(daemon, method, route, status=200):
    return answer(begin(daemon, method, route), status)


def listed(daemon, key):
    return [jvm[key] for jvm in ask(daemon, "GET", "jvms")["jvms"]]


def occupy(connect_once):
    """A control connection that the daemon has taken. One that was just closed may still count for a moment."""
    def attempt():
        connection = connect_once(b"GET /v1/jvms HTTP/1.1\r\n\r\n", to="control.sock")
        return connection.recv(4096).startswith(b"HTTP/1.1 200") and connection
    return wait_for(attempt, "a free place")
