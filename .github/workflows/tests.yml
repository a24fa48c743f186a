name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  macos:
    name: Real SDK (${{ matrix.os }})
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Build the helper against Apple's EventKit
        run: swift build --configuration release
      - name: Install from a wheel, sign, and check the signature
        env:
          RCC_HOME: ${{ runner.temp }}/rcc home
        run: |
          python -m venv "$RUNNER_TEMP/wheel"
          "$RUNNER_TEMP/wheel/bin/pip" install .
          cd "$RUNNER_TEMP"
          for form in --no-bundle --bundle; do
            wheel/bin/rcc install "$form"
            # A runner has nobody to grant access, so the doctor's other checks fail.
            wheel/bin/rcc doctor --json > doctor.json || true
            jq '.data.checks' doctor.json
            jq --exit-status '[.data.checks[]
              | select(.name | IN("helper", "signature", "responsible process")) | .status]
              == ["ok", "ok", "ok"]' doctor.json
          done
      - name: Test on the folder helper
        run: |
          pip install --editable '.[dev]'
          pytest --numprocesses auto

  linux:
    name: Stand-in EventKit
    runs-on: ubuntu-24.04 # its image has Swift and shellcheck
    timeout-minutes: 45
    env:
      RCC_REQUIRE_SWIFT: "1"
      RCC_TEST_WHEEL: "1"
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: scripts/lint
      - run: scripts/test
