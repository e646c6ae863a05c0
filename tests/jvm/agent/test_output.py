"""The program's stdout and stderr are its own, and so are the settings of the JVM's log."""
import re

import pytest

from harness import line_of

EVENT = "Posting Resource Exhausted event"
FAILED_SITE = f"Ordeal.hoard:{line_of('Ordeal', 'fails')}"


def exhaust(product, workloads, jdk, *flags):
    """Runs out of memory twice, with none of the flags that the other scenarios give their JVMs."""
    result = product.run(jdk.tool("java"), "-Xmx32m", *flags, "-cp", workloads, "Ordeal", input="exhaust\nexhaust\n")
    return result.stdout, result.stderr


def test_an_out_of_memory_error_is_reported_and_adds_nothing_to_the_output(product, daemon, workloads, jdk):
    assert exhaust(product, workloads, jdk, product.agent_flag()) == ("ready\nok\nok\n", "")
    assert product.json("status")["out_of_memory"]["stack"][0] == FAILED_SITE


def test_after_an_attach_it_adds_nothing_either(product, daemon, start_jvm, jdk):
    jvm = start_jvm("Ordeal", jdk=jdk, agent=None, flags=["-Xmx32m"])
    product.ctl("attach", jvm.pid)
    assert jvm.ask("exhaust") == "ok"
    assert product.json("status")["out_of_memory"]["stack"][0] == FAILED_SITE
    jvm.finish()
    # From 21 on, the JVM itself tells its owner of every agent that is loaded late.
    assert re.fullmatch(r"WARNING: A JVM TI agent has been loaded dynamically.*\n(WARNING: .*\n){2}"
                        if jdk.version >= 21 else "", jvm.stderr)


def log_outputs(product, jvm):
    """Each output's name, with its set of selections and the rest of its settings."""
    listing = product.run("jattach", jvm.pid, "jcmd", "VM.log list").stdout.replace(" (reconfigured)", "")
    return {name: (set(selection.split(",")), rest)
            for name, selection, rest in re.findall(r"(?m)^ #\d+: (\S+) (\S+) (.*)$", listing)}


def test_the_users_log_settings_stay(product, start_jvm, jdk):
    flags = ["-Xmx32m", "-Xlog:monitormismatch=info:stdout:none", "-Xlog:all=warning,gc=info:stderr:pid,tags",
             "-Xlog:all=warning,gc=info:file=all.log:utctime:filecount=3,filesize=1m"]
    bare = start_jvm("Ordeal", jdk=jdk, agent=None, flags=flags)
    expected = log_outputs(product, bare)
    bare.finish()
    expected["stdout"][0].add("jvmti=off")
    expected["stderr"][0].add("jvmti=off")

    jvm = start_jvm("Ordeal", jdk=jdk, flags=flags)
    assert jvm.ask("exhaust") == "ok"
    assert log_outputs(product, jvm) == expected
    jvm.finish()
    assert jvm.stderr and all(re.match(rf"\[{jvm.pid}\]\[gc", line) for line in jvm.stderr.splitlines())
    assert EVENT in (product.cwd / "all.log").read_text()


@pytest.mark.parametrize("selection", ["jvmti=info", "jvmti*=debug"])
def test_a_user_who_asks_for_the_jvmti_log_gets_it(product, workloads, default_jdk, selection):
    assert EVENT in exhaust(product, workloads, default_jdk, product.agent_flag(), f"-Xlog:{selection}")[0]


def test_jmx_is_not_started_and_classes_are_still_shared(product, java_command):
    def classes(*flags):
        log = product.run(*java_command("Sites", flags=["-Xlog:class+load::none", *flags])).stdout
        return dict(re.findall(r"(?m)^([a-z][\w.$]+) source: (.*)$", log))
    bare, profiled = classes(), classes(product.agent_flag())
    assert not [name for name in profiled.keys() - bare.keys() if re.search("management|jmx", name)]
    assert profiled["java.lang.Object"] == bare["java.lang.Object"] == "shared objects file"
    assert {name for name in bare.keys() & profiled.keys() if bare[name] != profiled[name]} == set()
