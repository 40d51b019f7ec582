"""Installs the last commit as a wheel and from its git URL, and runs each from an empty folder.

    python packaging/check_install.py 3.11 3.13

It needs uv, git and a display (on a Linux server, start it with xvfb-run).
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

ROOT = Path(__file__).resolve().parents[1]
PREDICT = (
    "predict --data concrete-yeh --json --set cement=350 water=180 sand=780 coarse_aggregate=1000 age=28"
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pythons", nargs="+", metavar="PYTHON", help="a version, or an interpreter's path")
    pythons = parser.parse_args().pythons
    with TemporaryDirectory() as scratch:
        clone = Path(scratch, "clone")
        run("git", "clone", "--quiet", ROOT, clone)
        for kind, source in {"wheel": str(wheel_of(clone)), "git URL": f"git+{clone.as_uri()}"}.items():
            for python in pythons:
                strength = install_and_predict(source, python, clone / "requirements.txt")
                print(f"ok  {kind}, Python {python}: every page opens; {strength:.2f} MPa", flush=True)


def wheel_of(clone: Path) -> Path:
    run("uv", "build", "--quiet", clone)  # built from the source archive, so that is checked too
    (wheel,) = (clone / "dist").glob("*.whl")
    with ZipFile(wheel) as archive:
        missing = {"LICENSE", "NOTICE"} - {Path(name).name for name in archive.namelist()}
    if missing:
        raise SystemExit(f"The wheel lacks {' and '.join(missing)}.")
    return wheel


def install_and_predict(source: str, python: str, lock: Path) -> float:
    with TemporaryDirectory() as scratch:
        places = {
            name: str(Path(scratch, name)) for name in ("UV_TOOL_DIR", "UV_TOOL_BIN_DIR", "MIXWRIGHT_HOME")
        }
        env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | places
        run("uv", "tool", "install", "--quiet", "--python", python, "-c", lock, source, env=env)
        command = str(shutil.which("mixwright", path=places["UV_TOOL_BIN_DIR"]))
        empty = Path(scratch, "empty")
        empty.mkdir()
        run(command, "self-test", "--model", "ridge", env=env, cwd=empty)
        run(command, "self-test", "--window", env=env, cwd=empty)
        found = json.loads(run(command, *PREDICT.split(), env=env, cwd=empty))
        if left := [file.name for file in empty.iterdir()]:
            raise SystemExit(f"Left in the working folder: {', '.join(left)}")
    return found["results"]["compressive_strength"]["predicted"]


def run(*command: str | Path, env: dict[str, str] | None = None, cwd: Path | None = None) -> str:
    done = subprocess.run(command, env=env, cwd=cwd, capture_output=True, encoding="utf-8")
    if done.returncode:
        raise SystemExit(f"FAILED  {' '.join(map(str, command))}\n{done.stdout}{done.stderr}")
    return done.stdout


if __name__ == "__main__":
    main()
