"""Installs Mixwright for this Windows user, tries it, upgrades it and uninstalls it.

    python packaging/check_installer.py dist

It refuses to run where Mixwright is installed already.
"""

from __future__ import annotations

import argparse
import json
import os
import runpy
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import xlwt

assert sys.platform == "win32", "This check needs Windows, or packaging/wine.sh."
import winreg  # noqa: E402

VERSION = runpy.run_path(str(Path(__file__).parents[1] / "core" / "__init__.py"))["__version__"]
APP_KEY = r"Software\Microsoft\Windows\CurrentVersion\Uninstall\Mixwright"
SUFFIX_KEY = r"Software\Classes\.mixwright"
COMMAND_KEY = r"Software\Classes\Mixwright.Study\shell\open\command"
SHORTCUT = Path(os.environ["APPDATA"], r"Microsoft\Windows\Start Menu\Programs\Mixwright.lnk")
DATA = Path(os.environ["LOCALAPPDATA"], "Mixwright")
USUAL_FOLDER = Path(os.environ["LOCALAPPDATA"], "Programs", "Mixwright")
PREDICT = (
    "predict --data concrete-yeh --json --set cement=350 water=180 sand=780 coarse_aggregate=1000 age=28"
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("dist", type=Path, help="the folder that holds the installer")
    installer = parser.parse_args().dist.resolve() / f"Mixwright-{VERSION}-setup.exe"
    if registry(APP_KEY, "InstallLocation"):
        raise SystemExit("Mixwright is installed for this user. Uninstall it first.")
    DATA.mkdir(exist_ok=True)
    with TemporaryDirectory() as scratch, TemporaryDirectory(dir=DATA) as data:
        work = Path(scratch, "张三 的文件")
        folder, own_file = work / "programs", work / "programs" / "LICENSE"
        folder.mkdir(parents=True)
        own_file.write_text("the user's", "utf-8")
        # The program gets nothing from this Python's PATH, and a data folder of its own.
        os.environ["PATH"] = str(Path(os.environ["SYSTEMROOT"], "System32"))
        os.environ["MIXWRIGHT_HOME"] = str(work / "data")
        try:
            check_install(installer, folder)
            check_program(folder, work)
            check_open_window(installer, folder, work)
            check_upgrade(installer, folder)
        finally:
            uninstall()
        require(list(folder.iterdir()) == [own_file], "only the user's file is left in the program's folder")
        require(not SHORTCUT.exists(), "the Start menu entry is gone")
        require(not registry(SUFFIX_KEY) and not registry(COMMAND_KEY), "the file type is gone")
        require(Path(data).exists(), "the data folder stays")


def check_install(installer: Path, folder: Path) -> None:
    require(install(installer, DATA) == 2, "the data folder is refused as the program's folder")
    require(install(installer) == 0 and (USUAL_FOLDER / "mixwright.exe").exists(), "it installs")
    require(install(installer, folder) == 0 and not USUAL_FOLDER.exists(), "it moves to a Chinese folder")
    require(registry(APP_KEY, "DisplayVersion") == VERSION, "it is listed in Apps & features")
    require(b"mixwright-window.exe" in SHORTCUT.read_bytes(), "it is in the Start menu")
    require(registry(SUFFIX_KEY) == "Mixwright.Study", "the file type is registered")


def check_program(folder: Path, work: Path) -> None:
    program = folder / "mixwright.exe"
    require(run(program, "--version").split() == ["Mixwright", VERSION], f"it is version {VERSION}")
    print(run(program, "self-test"), run(program, "self-test", "--window"), sep="", end="", flush=True)
    run(folder / "mixwright-window.exe", "self-test", "--window")
    strength = json.loads(run(program, *PREDICT.split()))["results"]["compressive_strength"]["predicted"]
    require(25 < strength < 50, f"it predicts {strength:.1f} MPa")

    # The self-test cannot write an .xls file. The misspelt header is for the approximate matching.
    book = xlwt.Workbook()
    sheet = book.add_sheet("Tests")
    header = ("Cemnet", "Water", "Sand", "Coarse aggregate", "Age", "Compressive strength")
    for row, cells in enumerate([header, *((300 + 10 * n, 180, 780, 1050, 28, 30 + n) for n in range(12))]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    book.save(table := work / "试验 1.xls")
    run(program, "datasets", "import", table, "--material", "concrete", "--name", "试验")
    require("试验" in run(program, "datasets"), "it imports an .xls file")


def check_open_window(installer: Path, folder: Path, work: Path) -> None:
    program, study = folder / "mixwright.exe", work / "冬季 试验.mixwright"
    run(program, "datasets", "export", "试验", "--model", "ridge", "--out", study)
    with subprocess.Popen(registry(COMMAND_KEY).replace("%1", str(study))) as window:
        try:
            require(soon(lambda: "试验 (2)" in run(program, "datasets")), "the file type opens a study")
            require(install(installer) == 2, "an upgrade is refused while the window is open")
            run("taskkill", "/PID", str(window.pid))  # without /F, this is a click on the close button
            require(window.wait(60) == 0, "the window closes")
        finally:
            window.kill()


def check_upgrade(installer: Path, folder: Path) -> None:
    stale = folder / "mixwright-files" / "of-an-older-version.dll"
    stale.touch()
    require(install(installer) == 0 and not stale.exists(), "an upgrade leaves no older file")
    require("试验" in run(folder / "mixwright.exe", "datasets"), "the upgraded program has the datasets")


def install(installer: Path, folder: Path | None = None) -> int:
    """The installer's exit code. NSIS wants the folder last, and without quotation marks."""
    return subprocess.call(f'"{installer}" /S' + (f" /D={folder}" if folder else ""))


def uninstall() -> None:
    if command := registry(APP_KEY, "QuietUninstallString"):
        subprocess.check_call(command)  # which only starts a copy of the uninstaller
        require(soon(lambda: not registry(APP_KEY, "DisplayName")), "it uninstalls")


def registry(key: str, name: str = "") -> str:
    """A value of this user's registry, or "" if there is none."""
    with suppress(FileNotFoundError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, key) as opened:
        return winreg.QueryValueEx(opened, name)[0]
    return ""


def run(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", timeout=900)
    if done.returncode:
        raise SystemExit(f"FAILED  {' '.join(map(str, command))}\n{done.stdout}{done.stderr}")
    return done.stdout


def soon(condition: Callable[[], bool]) -> bool:
    """Whether the condition comes true within three minutes."""
    end = time.monotonic() + 180
    while not (met := condition()) and time.monotonic() < end:
        time.sleep(2)
    return met


def require(condition: bool, statement: str) -> None:
    if not condition:
        raise SystemExit(f"FAILED  {statement}")
    print(f"ok  {statement}", flush=True)


if __name__ == "__main__":
    main()
