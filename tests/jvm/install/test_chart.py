"""The Helm chart, as Helm reads it, and the script that finds a pod's JVM."""
import os
import shutil
from pathlib import Path

import pytest
import yaml

from harness import CHECKOUT, require

CHART = CHECKOUT / "deploy" / "helm" / "heapsample"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "heapsample")


@pytest.fixture
def helm(product):
    program = require(shutil.which("helm") or shutil.which("helm", path=CACHE / "helm" / "bin"),
                      "no helm: run scripts/setup with micromamba on PATH")
    return lambda *arguments: product.run(program, *arguments, env={"HOME": str(product.cwd)}).stdout


@pytest.mark.parametrize("secret", ["", "heapsample-token"])
def test_the_chart_gives_a_daemon_that_sees_the_node_and_has_a_port_only_with_a_token(product, helm, secret):
    values = ("--set", f"metrics.tokenSecret={secret}")
    helm("lint", "--strict", CHART, *values)
    (daemon_set,) = yaml.safe_load_all(helm("template", "heapsample", CHART, *values))
    pod = daemon_set["spec"]["template"]["spec"]
    assert daemon_set["kind"] == "DaemonSet" and pod["hostPID"]
    containers = {one["name"]: one for one in pod["initContainers"] + pod["containers"]}
    mounted = {mount["name"] for one in containers.values() for mount in one["volumeMounts"]}
    assert mounted == {volume["name"] for volume in pod["volumes"]}
    assert [name for name, one in containers.items() if one["securityContext"].get("privileged")] == ["ctl"]
    program, *options = containers["daemon"]["command"]
    assert [option.split("=")[0] for option in options] == (["--listen", "--token-file"] if secret else [])
    usage = product.run(product.program(program), "--help").stdout
    assert all(option.split("=")[0] in usage for option in options)


def test_diagnose_pod_says_when_the_pod_has_no_jvm_or_the_uid_is_none(product):
    script = CHECKOUT / "deploy" / "diagnose-pod"
    assert "no JVM runs in pod" in product.run(script, "2c48913c-b29f-11e7-9350-020968147796", status=1).stderr
    assert "metadata.uid" in product.run(script, "shop", status=2).stderr
