"""The TCP port: its routes, its token, and what it does with clients that misbehave. All of it is on loopback."""


def test_the_port_serves_metrics_and_targets_only_with_the_token(port, start_jvm):
    jvm = start_jvm("Hoard")
    (jvm_id,) = port.wait_for_jvms(jvm)
    assert jvm_id.encode() in port.get("/metrics")
    assert b"heapsample_" in port.get(f"/metrics?jvm={jvm_id}")
    assert port.request("/metrics", headers={}).status == 401
