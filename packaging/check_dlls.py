"""Checks that a stand-alone Windows folder holds every DLL that it needs and Windows 10 lacks.

python packaging/check_dlls.py dist/mixwright
"""

from __future__ import annotations

import argparse
import re
from pathlib import Path

import pefile

# Listed, not looked up: the computer that builds has Microsoft's C++ runtime in System32 too.
PART_OF_WINDOWS = re.compile(
    r"(api-ms-win-.*|advapi32|bcrypt|bcryptprimitives|comctl32|crypt32|d3d11|d3d9|dbghelp|dnsapi|dwmapi|dwrite"
    r"|dxgi|gdi32|imm32|iphlpapi|kernel32|mpr|msvcrt|netapi32|ntdll|ole32|oleaut32|propsys|psapi|rpcrt4"
    r"|shell32|shlwapi|ucrtbase|user32|userenv|uxtheme|version|winmm|ws2_32|wtsapi32)\.dll"
)
# Any library may be the first to ask for these, so a copy in another library's folder does not count.
RUNTIME = re.compile(r"(msvcp|vcruntime|vcomp|concrt)140(_\w+)?\.dll")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    binaries = [file for file in folder.rglob("*") if file.suffix.lower() in (".exe", ".dll", ".pyd")]
    if not binaries:
        raise SystemExit(f"There is no Windows program in {folder}.")
    anywhere = {file.name.lower() for file in binaries}
    shared = {file.name.lower() for file in binaries if file.parent.parent == folder}
    missing = [
        f"{file.relative_to(folder)} needs {name}"
        for file in binaries
        for name in imported_by(file)
        if name not in (shared if RUNTIME.fullmatch(name) else anywhere)
        and not PART_OF_WINDOWS.fullmatch(name)
    ]
    if missing:
        raise SystemExit("\n".join(["FAILED  Neither in the folder nor known as part of Windows:", *missing]))
    print(f"ok  {len(binaries)} programs and libraries need only each other and Windows")


def imported_by(file: Path) -> list[str]:
    with pefile.PE(str(file), fast_load=True) as binary:
        imports = pefile.DIRECTORY_ENTRY["IMAGE_DIRECTORY_ENTRY_IMPORT"]
        binary.parse_data_directories([imports], import_dllnames_only=True)
        return [entry.dll.decode().lower() for entry in getattr(binary, "DIRECTORY_ENTRY_IMPORT", [])]


if __name__ == "__main__":
    main()
