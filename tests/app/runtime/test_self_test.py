import os
import subprocess
import sys
from pathlib import Path

import pytest

from app.cli import run
from app.runtime import self_test, startup
from core.learners import registry

ROOT = Path(__file__).parents[3]
BROKEN_PAGE = """
import sys, main, ui.shell.pages, ui.home.page
class Broken(ui.home.page.HomePage):
    def __init__(self, workspace):
        super().__init__(workspace)
        workspace.worker.submit("broken", lambda _: __import__("left_out_of_the_build"))
home = ui.shell.pages.PAGES["home"]
ui.shell.pages.PAGES.clear()
ui.shell.pages.PAGES.update(home=home, broken=("Broken", "__main__:Broken"))
sys.exit(main.main())
"""


@pytest.fixture
def one_search(monkeypatch):
    monkeypatch.setattr(self_test, "SEARCHES", ["tpe"])


def check_window(*program, folder):
    no_screen = sys.platform == "linux" and not os.environ.get("DISPLAY")
    platform = {"QT_QPA_PLATFORM": "offscreen"} if no_screen else {}
    command = [sys.executable, *program, "self-test", "--window"]
    return subprocess.run(command, cwd=folder, env=os.environ | platform, capture_output=True, text=True)


def test_it_passes_and_leaves_the_users_folders_alone(home, tmp_path, monkeypatch, capsys, one_search):
    monkeypatch.chdir(tmp_path)
    assert run(["self-test", "--model", "lightgbm", "tree"]) == 0
    *steps, total = capsys.readouterr().out.splitlines()
    assert [step.split()[0] for step in steps] == ["ok"] * 8
    assert total == "8 of 8 steps passed."
    assert [*home.iterdir(), *tmp_path.iterdir()] == []
    assert (os.environ["MIXWRIGHT_HOME"], Path.cwd()) == (str(home), tmp_path)


def test_a_missing_library_or_module_fails_its_own_step_only(monkeypatch, capsys, one_search):
    monkeypatch.setitem(registry.LEARNERS, "off", registry.LearnerEntry("Off", "", ("no_such_library",)))
    monkeypatch.setitem(registry.LEARNERS, "lost", registry.LearnerEntry("Lost", "no_such_module:Lost"))
    with pytest.raises(SystemExit) as stop:
        run(["self-test", "--model", "off", "lost"])
    printed, notes = capsys.readouterr()
    assert stop.value.code == 1
    assert [line.split()[1] for line in printed.splitlines() if line.startswith("FAILED")] == [
        "off:",
        "lost:",
    ]
    assert printed.endswith("6 of 8 steps passed.\n")
    assert "no_such_library" in notes
    assert "no_such_module" in notes


def test_the_window_opens_from_another_folder(home, tmp_path):
    done = check_window(ROOT / "main.py", folder=tmp_path)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "1 of 1 steps passed."), done.stderr
    assert [*home.iterdir(), *tmp_path.iterdir()] == []


def test_an_error_in_the_background_work_of_a_page_fails_it():
    done = check_window("-c", BROKEN_PAGE, folder=ROOT)
    assert done.returncode == 1
    assert "Opening Broken failed" in done.stderr
    assert "left_out_of_the_build" in done.stderr


def test_a_command_runs_without_stdout_as_in_a_windowed_build(monkeypatch):
    monkeypatch.setattr(sys, "stdout", None)
    monkeypatch.setattr(sys, "stderr", None)
    startup.provide_streams()
    with sys.stdout, sys.stderr:
        assert run(["datasets"]) == 0
