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
    name: Real EventKit (${{ matrix.os }})
    strategy:
      fail-fast: false
      matrix:
        # The oldest macOS on offer, on Intel; the newest that is generally available; and 27, a preview.
        os: [macos-15-intel, macos-26, xcode-27]
    runs-on: ${{ matrix.os }}
    continue-on-error: ${{ matrix.os == 'xcode-27' }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Use the Command Line Tools, not Xcode
        run: |
          sudo xcode-select --switch /Library/Developer/CommandLineTools
          mkdir "$RUNNER_TEMP/report"
          { sw_vers; uname -m; xcode-select --print-path; swiftc --version; } 2>&1 | tee "$RUNNER_TEMP/report/machine.txt"
      - name: Install the package from a wheel, compiling no dependency
        run: |
          python -m venv "$RUNNER_TEMP/wheel"
          "$RUNNER_TEMP/wheel/bin/pip" install --only-binary :all: .
      - name: Build and sign the helper in both forms
        working-directory: ${{ runner.temp }}
        run: |
          for form in bundle no-bundle; do
            wheel/bin/rcc install "--$form"
            # Access has not been granted yet, so the doctor's other checks fail.
            wheel/bin/rcc doctor --json > "report/doctor-$form.json" || true
            jq '.data.checks' "report/doctor-$form.json"
            jq --exit-status '[.data.checks[]
              | select(.name | IN("helper", "signature", "responsible process")) | .status]
              == ["ok", "ok", "ok"]' "report/doctor-$form.json"
          done
      - name: Grant the helper access, on this runner only
        run: .github/grant-access.sh "$HOME/Library/Application Support/reminder-calendar-control/bin/rcc-helper"
      - name: Run the self-test on real EventKit
        working-directory: ${{ runner.temp }}
        shell: bash # for pipefail
        run: |
          # Setup can fail here for want of a calendar or a login session, and still make the self-test's own.
          wheel/bin/rcc setup --dev --json | tee report/setup.json | jq . || true
          wheel/bin/rcc selftest --context github --json | tee report/selftest.json | jq .
      - name: Keep the report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: report-${{ matrix.os }}
          path: ${{ runner.temp }}/report
      - name: Test on the folder helper
        if: ${{ !cancelled() }}
        run: |
          pip install --editable '.[dev]'
          pytest --numprocesses auto

  linux:
    name: Stand-in EventKit
    runs-on: ubuntu-24.04 # its image has Swift, Chromium and shellcheck
    timeout-minutes: 45
    env:
      RCC_REQUIRE_SWIFT: "1"
      RCC_REQUIRE_BROWSER: "1"
      RCC_TEST_WHEEL: "1"
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: scripts/lint
      - run: scripts/test
