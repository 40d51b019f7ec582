name: Release builds

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  windows-tests:
    runs-on: windows-2025
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v7
        with:
          python-version: "3.13"

      - name: Enlarge the screen, which is too small for the window
        shell: pwsh
        run: Set-DisplayResolution -Width 1920 -Height 1080 -Force

      - name: Test
        run: uvx -c requirements.txt --with ".[test]" pytest -n auto

  windows-installer:
    runs-on: windows-2025
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v7
        with:
          python-version: "3.13"
          activate-environment: true

      - name: Install the libraries and NSIS
        run: |
          uv pip install -c requirements.txt ".[freeze,test]"
          choco install nsis --yes --no-progress

      - name: Build the folder
        run: pyinstaller --noconfirm packaging/mixwright.spec

      - name: Build the installer
        shell: pwsh
        run: '& "${env:ProgramFiles(x86)}\NSIS\makensis.exe" -V2 -WX "-DDIST=$PWD\dist" packaging\installer.nsi'

      - name: Install, try, upgrade and uninstall
        run: |
          python packaging/check_dlls.py dist/mixwright
          python -X utf8 packaging/check_installer.py dist

      - uses: actions/upload-artifact@v5
        with:
          name: mixwright-windows
          path: dist/Mixwright-*-setup.exe
          if-no-files-found: error

  macos:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: macos-apple-silicon, runner: macos-15 }
          - { name: macos-intel, runner: macos-15-intel }
    env:
      PROGRAMS: dist/Mixwright.app/Contents/MacOS
    steps:
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v7
        with:
          python-version: "3.13"

      - name: Install OpenMP, for XGBoost and LightGBM
        run: brew install libomp

      - name: Build
        run: uvx -c requirements.txt --with ".[freeze]" pyinstaller --noconfirm packaging/mixwright.spec

      - name: Remove OpenMP, so that the build has to use its own copy
        run: brew uninstall --ignore-dependencies libomp

      - name: Self-test
        run: |
          "$PROGRAMS/mixwright" self-test
          "$PROGRAMS/mixwright" self-test --window
          "$PROGRAMS/mixwright-window" self-test --window

      # An uploaded folder would lose its links and its permission to run.
      - name: Pack
        run: ditto -c -k --keepParent dist/Mixwright.app dist/Mixwright.zip

      - uses: actions/upload-artifact@v5
        with:
          name: mixwright-${{ matrix.name }}
          path: dist/Mixwright.zip
          if-no-files-found: error
