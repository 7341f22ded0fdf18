"""These tests give chipgame's output to the programs that it is for. chipgame must be on PATH."""

import json
import shlex
import subprocess

import pytest


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run():
    def run(command):
        done = subprocess.run(shlex.split(command), capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr + done.stdout[-2000:]
        return done.stdout

    return run


@pytest.fixture
def record(run):
    return lambda arguments: json.loads(run(f"chipgame {arguments} --format json"))
