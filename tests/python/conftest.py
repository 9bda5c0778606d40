"""What the module's tests share. They find the program and the build beside the module."""

import json
import re
import subprocess
from pathlib import Path

import pytest

import ringdrift

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(ringdrift.__file__).parents[2]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RINGDRIFT_CACHE", str(tmp_path_factory.getbasetemp()))


def run_program(*arguments: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run([BUILD / "ringdrift", *map(str, arguments), "--quiet"],
                          capture_output=True, text=True)


def programs_summary(*arguments: object) -> dict:
    done = run_program(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def code_blocks(page: str, language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)


def compile_library(source: str, path: str) -> None:
    subprocess.run(["cc", "-O2", "-ffp-contract=off", "-shared", "-fPIC", "-I",
                    ROOT / "app/api/include", "-x", "c", "-", "-o", path],
                   input=source, text=True, check=True)
