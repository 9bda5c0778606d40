"""Each way of installing the module, used from an empty folder with nothing else in reach."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import BUILD, ROOT, programs_summary

import ringdrift

JOB = """
import json, ringdrift
result = ringdrift.load("two-gpus").set({"photonics.ring.q": 11000}).run(record=False)
loaded = {line.split()[-1] for line in open("/proc/self/maps") if "libringdrift" in line}
print(json.dumps([result.summary, ringdrift.__file__, *loaded]))
"""


def run(*command, cwd=None, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return subprocess.run(command, cwd=cwd, env={**environment, **variables}, check=True,
                          stdout=subprocess.PIPE, text=True).stdout


def assert_works(python, prefix, **variables):
    Path("empty").mkdir()
    summary, module, library = json.loads(run(python, "-c", JOB, cwd="empty", **variables))
    assert summary == programs_summary("run", "two-gpus", "--set=photonics.ring.q=11000")
    assert Path(module).is_relative_to(prefix) and Path(library).is_relative_to(prefix)
    assert Path(module).with_name("py.typed").exists()


@pytest.fixture
def environment(tmp_path):
    run(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", "environment")
    return tmp_path / "environment"


def test_cmake_installs_it_where_the_prefixs_python_looks(environment):
    run("cmake", "--install", BUILD, "--prefix", environment)
    assert_works(environment / "bin/python", environment)


def test_the_debian_packages_hold_it(tmp_path):
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", "packages",
        "-D", "CPACK_COMPONENTS_ALL=runtime;python", "-D", "CPACK_DEBIAN_COMPRESSION_TYPE=zstd")
    runtime, module = sorted(Path("packages").glob("*.deb"))
    name, version = (run("dpkg-deb", "-f", runtime, key).strip() for key in ("Package", "Version"))
    assert version == ringdrift.__version__
    assert "libgsl" in run("dpkg-deb", "-f", runtime, "Depends")
    assert f"{name} (= {version})" in run("dpkg-deb", "-f", module, "Depends")
    for package in (runtime, module):
        run("dpkg-deb", "-x", package, "root")
    assert_works(sys.executable, tmp_path / "root",
                 PYTHONPATH=tmp_path / "root/usr/lib/python3/dist-packages")


@pytest.mark.parametrize("from_git", [False, True])
def test_pip_installs_it(environment, tmp_path, from_git):
    source = tmp_path / "source"
    shutil.copytree(ROOT, source, ignore=lambda folder, names: [
        name for name in (".git", "build", "results", "tests") if Path(folder) == ROOT])
    if from_git:
        git = ("git", "-C", source, "-c", "user.name=Test", "-c", "user.email=test@example.org")
        for step in (["init", "-q"], ["add", "."], ["commit", "-q", "--no-gpg-sign", "-m", "All"]):
            run(*git, *step)
    python = environment / "bin/python"
    run(python, "-m", "pip", "install", "--no-build-isolation", "--no-index", "--no-cache-dir",
        "--disable-pip-version-check", f"git+{source.as_uri()}" if from_git else source,
        CMAKE_C_COMPILER_LAUNCHER=ROOT / "tests/python/reuse-object", BUILD_UNDER_TEST=BUILD)
    shutil.rmtree(source)
    assert_works(python, environment)
