"""configure says what is missing, and an installation stays in its prefix and stands alone."""
import os
import shutil
from pathlib import Path

import pytest

from harness import CHECKOUT

# What a build leaves in the checkout.
BUILT = shutil.ignore_patterns(".git", "build", "stage", "Makefile", "config.status", "config.h", "stamp-h1", ".deps",
                               ".libs", "*.o", "*.lo", "*.la", "*.hprof*", "autom4te.cache")


@pytest.fixture(autouse=True)
def outside_make(monkeypatch):
    for name in ("MAKEFLAGS", "MFLAGS", "MAKELEVEL", "DESTDIR"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def source(tmp_path):
    """A copy of the checkout, which a test may delete. It keeps the times of files, so that make regenerates none."""
    return shutil.copytree(CHECKOUT, tmp_path / "source", ignore=BUILT)


@pytest.mark.parametrize("module, package", [("zlib", "zlib1g-dev"), ("libevent", "libevent-dev"), ("check", "check")])
def test_configure_names_the_package_of_a_missing_library(product, source, module, package):
    pkg_config = product.cwd / "pkg-config"
    pkg_config.write_text(f'#!/bin/sh\ncase " $* " in *" {module} "*) exit 1;; esac\nexec pkg-config "$@"\n')
    pkg_config.chmod(0o755)
    result = product.run(source / "configure", f"PKG_CONFIG={pkg_config}", status=1)
    assert f"install the Debian package {package}," in result.stderr


def test_configure_names_the_package_of_a_missing_jdk(product, source):
    result = product.run(source / "configure", f"--with-jdk={product.cwd}", status=1)
    assert "install the Debian package default-jdk-headless" in result.stderr


def test_an_installation_stays_in_its_prefix_and_needs_no_checkout(product, source, java_command):
    build, root, prefix = product.cwd / "build", product.cwd / "root", product.cwd / "prefix"
    build.mkdir()
    product.run(source / "configure", f"--prefix={prefix}", "--disable-tests", "CFLAGS=-O0", cwd=build)
    product.run("make", f"-j{os.cpu_count()}", "install", f"DESTDIR={root}", cwd=build)
    staged = root / prefix.relative_to("/")
    assert not prefix.exists()
    assert [path for path in root.rglob("*") if not (path.is_relative_to(staged) or path in staged.parents)] == []

    staged.rename(prefix)
    shutil.rmtree(build)
    shutil.rmtree(source)
    command = prefix / "bin" / "heapsamplectl"
    assert Path(product.run(command, "agent-path").stdout.strip()).is_relative_to(prefix)
    product.run(command, "run", "-o", "sites.hprof", "--", *java_command("Sites"), input="churn 64\n")
    assert "Sites.churn" in product.run(command, "top", "--sort", "alloc", "sites.hprof").stdout
