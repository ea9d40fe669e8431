# The zips hold the solution, so no job keeps them.
name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - run: make test

  release:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: windows-latest, student: "3.15" }
          - { system: macos-latest, student: "3.15" }
          - { system: ubuntu-24.04, student: "3.13" } # as in Colab
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - run: python -m pip install --editable .
      - run: taxikit release
      - run: taxikit grade solution/agents.py --out graded --no-sandbox
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.student }}
      - name: Run the student's tests on the solution, with only the student's packages
        shell: bash
        run: |
          python -m zipfile --extract dist/student.zip "$RUNNER_TEMP/student"
          cp solution/agents.py "$RUNNER_TEMP/student"
          cd "$RUNNER_TEMP/student"
          python -m venv .venv
          if [ "$RUNNER_OS" = Windows ]; then python=.venv/Scripts/python; else python=.venv/bin/python; fi
          "$python" -m pip install --requirement requirements.txt
          "$python" -m pytest
