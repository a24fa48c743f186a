#!/bin/sh
# Installs rcc with uv or pipx, then runs `rcc setup`. Safe to run again, which updates.
#
# usage: install.sh [WHEEL | FOLDER]
# The default is the wheel beside this script, as in a release, or else the checkout that holds it.
set -eu

NAME=reminder-calendar-control
PREBUILT=rcc/prebuilt/rcc-helper.zip

fail() {
  printf 'install.sh: %s\n' "$1" >&2
  exit 1
}

has() { command -v "$1" >/dev/null 2>&1; }

on_mac() { [ "$(uname -s)" = Darwin ]; }

default_package() {
  here=$(cd "$(dirname "$0")" && pwd)
  set -- "$here"/reminder_calendar_control-*.whl
  [ $# -eq 1 ] || fail "There are several wheels in $here. Name one."
  if [ -f "$1" ]; then printf '%s\n' "$1"; else dirname "$here"; fi
}

check_prebuilt_helper() {
  unzip -tq "$1" >/dev/null 2>&1 || fail "$1 is damaged, or is no wheel. Download it again."
  unzip -l "$1" "$PREBUILT" >/dev/null 2>&1 || return 0
  unzip -p "$1" "$PREBUILT" >"$scratch/helper.zip"
  unzip -q "$scratch/helper.zip" -d "$scratch"
  for code in "$scratch/rcc-helper" "$scratch/rcc-helper.app"; do
    codesign --verify --strict "$code" ||
      fail "The helper in $1 does not match its signature. Nothing was installed. Download it again."
    codesign --verify --strict --check-notarization -R=notarized "$code" ||
      fail "Apple does not confirm that it notarized the helper in $1. Nothing was installed. Are you online?"
  done
  printf 'The helper is notarized, and signed by %s.\n' \
    "$(codesign --display --verbose=4 "$scratch/rcc-helper" 2>&1 | sed -n 's/^Authority=//p' | head -n 1)"
}

install_package() {
  if has uv; then
    uv tool install --force --reinstall-package "$NAME" "$1"
    rcc=$(uv tool dir --bin)/rcc
  elif has pipx; then
    pipx install --force "$1"
    rcc=$(pipx environment --value PIPX_BIN_DIR)/rcc
  else
    fail "This needs uv or pipx. With Homebrew: brew install uv"
  fi
}

quoted() { printf "'%s'" "$(printf %s "$1" | sed "s/'/'\\\\''/g")"; }

# Opening a .command file needs no Automation permission, as scripting Terminal would.
set_up_in_terminal() {
  folder=$(mktemp -d)
  {
    echo '#!/bin/sh'
    echo "rm -r $(quoted "$folder")"
    for variable in RCC_HOME RCC_CALENDARS RCC_HELPER CLAUDE_CONFIG_DIR; do
      if value=$(printenv "$variable"); then printf 'export %s=%s\n' "$variable" "$(quoted "$value")"; fi
    done
    printf 'exec %s setup\n' "$(quoted "$rcc")"
  } >"$folder/rcc-setup.command"
  chmod 700 "$folder/rcc-setup.command"
  open -a Terminal "$folder/rcc-setup.command" ||
    fail "rcc is installed, but Terminal did not open. At the Mac, run: $(quoted "$rcc") setup"
  echo "Setup continues in a Terminal window, where someone has to allow access."
  printf 'When that is done, check it with: %s setup --verify\n' "$(quoted "$rcc")"
}

case "${1-}" in
-h | --help)
  sed -n '2,5s/^# \{0,1\}//p' "$0"
  exit
  ;;
esac
[ $# -le 1 ] || fail "Name one wheel or folder."
package=${1:-$(default_package)}
[ -f "$package" ] || [ -f "$package/pyproject.toml" ] || fail "There is no wheel or checkout at $package."
# A bare name would be looked up in a package index.
case "$package" in /*) ;; *) package=$PWD/$package ;; esac

if on_mac; then
  [ "$(sw_vers -productVersion | cut -d. -f1)" -ge 14 ] || fail "rcc needs macOS 14 or later."
  [ -z "${SUDO_USER-}" ] || fail "Run this without sudo: the files and grants must be yours."
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  if [ -f "$package" ]; then check_prebuilt_helper "$package"; fi
fi

install_package "$package"
if has rcc && ! cmp -s "$(command -v rcc)" "$rcc"; then
  echo "On your PATH, rcc is another program: $(command -v rcc). Type $NAME wherever the docs say rcc."
fi
if on_mac && [ ! -t 0 ]; then set_up_in_terminal; else "$rcc" setup; fi
