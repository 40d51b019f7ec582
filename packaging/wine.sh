#!/usr/bin/env bash
# Tests and builds the Windows version on Debian, under Wine. Run "setup" once, then any step.
set -euo pipefail
cd "$(dirname "$0")/.."

usage="usage: packaging/wine.sh STEP
  setup              install Wine, NSIS, a Windows Python and the libraries
  test [ARGUMENTS]   run pytest
  freeze             build the stand-alone folder
  installer [-DFAST] build the installer from that folder
  check              install, try, upgrade and uninstall
  run PROGRAM ...    run any Windows program, such as python
Everything goes to MIXWRIGHT_WINE, or to build/wine without it."

scratch=$(realpath -m "${MIXWRIGHT_WINE:-build/wine}")
python=$scratch/python
export WINEPREFIX=$scratch/prefix WINEDEBUG=-all LC_ALL=C.UTF-8
# No offer to download Mono or Gecko, no entries in the Linux menu, and no dialog to wait at after a crash.
# Wine's own C++ runtime is off, as on a laptop without Microsoft's.
export WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe,winedbg.exe=;ucrtbase=n,b"
WINEDLLOVERRIDES+=";msvcp140,msvcp140_1,msvcp140_2,vcruntime140,vcruntime140_1,vcomp140,concrt140=n"

# Python under Wine cannot start with a file as its stdout or stderr, so both go through a pipe.
windows() {
    if [ -n "${DISPLAY:-}" ]; then
        : | /usr/lib/wine/wine64 "$@" 2>&1 | cat
    else
        : | xvfb-run --auto-servernum --server-args="-screen 0 1920x1080x24" /usr/lib/wine/wine64 "$@" 2>&1 | cat
        wineserver --wait # or the next step would find Wine still tied to the closed display
    fi
}

windows_python() {
    WINEPATH="Z:$python;Z:$python/Library/bin" windows "$python/python.exe" "$@"
}

setup() {
    if ! command -v micromamba >/dev/null; then
        echo "Put micromamba on PATH first: it fetches the Windows Python." >&2
        exit 1
    fi
    local sudo
    sudo=$([ "$(id -u)" = 0 ] || echo sudo)
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends --no-upgrade \
        wine wine64 nsis gcc-mingw-w64-x86-64 xvfb xauth fonts-wine fonts-wqy-microhei >/dev/null

    rm -rf "$python" "$scratch/tools"
    micromamba create -y -q -p "$scratch/tools" -c conda-forge python=3.13 uv
    micromamba create -y -q -p "$python" -c conda-forge --platform win-64 python=3.13
    rm "$python/DLLs/_wmi.pyd" # Wine 8 cannot serve it, and Python does without
    echo "import _winapi; del _winapi.CopyFile2" >"$python/Lib/site-packages/wine.pth" # nor this
    libraries -r requirements.txt

    windows winecfg -v win10
    cp /usr/share/wine/fonts/tahoma*.ttf "$WINEPREFIX/drive_c/windows/Fonts" # the window's font on Windows
    local system=$WINEPREFIX/drive_c/windows/system32
    cp "$python/ucrtbase.dll" "$system" # part of Windows 10; Wine's lacks functions that NumPy calls
    # Libraries written in Rust, such as python-calamine, need this part of Windows, which Wine 8 lacks.
    x86_64-w64-mingw32-gcc -shared -x c -o "$system/bcryptprimitives.dll" - <<'C'
#include <windows.h>
BOOLEAN NTAPI SystemFunction036(PVOID, ULONG);
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) { return SystemFunction036(data, size); }
C
}

libraries() {
    "$scratch/tools/bin/uv" pip install --quiet --python "$scratch/tools" --python-platform windows \
        --target "$python/Lib/site-packages" "$@"
}

step=${1:-}
shift || true
case $step in
setup) setup ;;
test) windows_python -m pytest "$@" ;;
freeze)
    libraries --reinstall --no-deps . # for its version and its list of libraries
    windows_python -m PyInstaller --noconfirm --clean --log-level WARN \
        --workpath "Z:$scratch/work" --distpath "Z:$scratch/dist" packaging/mixwright.spec
    ;;
installer) # 64-bit, since Wine runs NSIS's usual 32-bit installers only with Debian's i386 packages
    makensis -V2 -WX "-XTarget amd64-unicode" "-DDIST=$scratch/dist" "$@" packaging/installer.nsi
    ;;
check)
    windows_python packaging/check_dlls.py "Z:$scratch/dist/mixwright"
    windows_python -X utf8 packaging/check_installer.py "Z:$scratch/dist"
    ;;
run) WINEPATH="Z:$python;Z:$python/Library/bin" windows "$@" ;;
*)
    echo "$usage" >&2
    exit 2
    ;;
esac
