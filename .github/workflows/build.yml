name: Stand-alone builds

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: windows, runner: windows-2025 }
          - { name: macos-apple-silicon, runner: macos-15 }
          - { name: macos-intel, runner: macos-15-intel }
    defaults:
      run:
        shell: bash
    env:
      PROGRAMS: ${{ matrix.name == 'windows' && 'dist/mixwright' || 'dist/Mixwright.app/Contents/MacOS' }}
    steps:
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v7
        with:
          python-version: "3.13"

      - name: Install OpenMP, for XGBoost and LightGBM
        if: runner.os == 'macOS'
        run: brew install libomp

      - name: Build
        run: uvx -c requirements.txt --with ".[freeze]" pyinstaller --noconfirm packaging/mixwright.spec

      - name: Remove OpenMP, so that the build has to use its own copy
        if: runner.os == 'macOS'
        run: brew uninstall --ignore-dependencies libomp

      - name: Self-test
        run: |
          "$PROGRAMS/mixwright" self-test
          "$PROGRAMS/mixwright" self-test --window
          "$PROGRAMS/mixwright-window" self-test --window

      # An uploaded folder would lose its links and its permission to run.
      - name: Pack for macOS
        if: runner.os == 'macOS'
        run: ditto -c -k --keepParent dist/Mixwright.app dist/Mixwright.zip

      - uses: actions/upload-artifact@v5
        with:
          name: mixwright-${{ matrix.name }}
          path: ${{ runner.os == 'macOS' && 'dist/Mixwright.zip' || 'dist/mixwright' }}
          if-no-files-found: error
