import json
import shlex

import pytest

from app.cli import run


@pytest.fixture
def command(capsys):
    """Runs a line, and returns what it printed. `status` is the exit status that is expected."""

    def run_line(line, status=0):
        code = run(shlex.split(line.replace("\\", "/")))
        printed = capsys.readouterr()
        assert code == status, printed.err
        return printed.err if status else printed.out

    return run_line


@pytest.fixture
def verdict(command):
    return lambda data: json.loads(command(f"quality --json --data {data}"))


@pytest.fixture
def store(command):
    """Imports files as the dataset `plant`, or appends them to it."""
    stored = []

    def store_files(files, status=0):
        how = "--append" if stored else "--material concrete"
        printed = command(f"datasets import {files} --name plant {how}", status)
        stored.append(files)
        return printed

    return store_files
