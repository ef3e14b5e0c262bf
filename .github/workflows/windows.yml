# Builds for Windows on Debian, tests that under Wine, and then runs on Windows itself what Wine cannot show.
name: Windows

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wine:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 40
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends bzip2 ca-certificates git make
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: make deps && make test TARGET=windows
      - uses: actions/upload-artifact@v4
        with:
          name: windows
          if-no-files-found: error
          path: |
            build/windows/stage
            build/windows/release/unit/*.exe
            dist
            native/win32
            node_modules/@msgpack

  windows:
    needs: wine
    runs-on: ${{ matrix.system }}
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        system: [windows-2022, windows-2025]
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: windows
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: actions/setup-python@v5
        with:
          python-version: '3.12'
      - name: Self-test
        run: build/windows/stage/libexec/ycode-sandbox/maintain.exe self-test
      - name: Runs, with the shipped launcher
        if: ${{ !cancelled() }}
        env:
          LAUNCH_TREE: build/windows/stage
        run: node --test-force-exit --test-reporter=spec tests/launch/run.js
      - name: File tools and transactions
        if: ${{ !cancelled() }}
        env:
          LAUNCH_TREE: build/windows/stage
        run: node --test-force-exit --test-reporter=spec tests/wine/node/run.js
      - name: Unit tests
        if: ${{ !cancelled() }}
        run: |
          left_out=$(sed -n 's/^- \([^: ]*\).*/\1/p' tests/unit/windows.txt | paste -sd'|')
          status=0
          for suite in build/windows/release/unit/*.exe; do
            MSYS_NO_PATHCONV=1 "$suite" --filter="!($left_out)" || status=1
          done
          exit $status
