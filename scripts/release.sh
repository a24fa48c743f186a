#!/usr/bin/env bash
# Releases the commit at HEAD: a universal, notarized helper inside the wheel, on GitHub and in a tap.
#
# usage: release.sh --identity NAME --notary-profile NAME --repo OWNER/NAME --tap GIT_URL [--dry-run]
#   --identity        a "Developer ID Application: ..." certificate in the Keychain
#   --notary-profile  as saved by `xcrun notarytool store-credentials`
#   --repo            the GitHub repository that gets the release
#   --tap             the Homebrew tap's git remote
#   --dry-run         print each command and the formula; build, sign and publish nothing
set -euo pipefail

NAME=reminder-calendar-control
IDENTIFIER=org.reminder-calendar-control.helper

fail() {
  printf 'release.sh: %s\n' "$1" >&2
  exit 1
}

identity='' profile='' repo='' tap='' dry_run=false
while (($#)); do
  case "$1" in
  --dry-run) dry_run=true ;;
  --identity | --notary-profile | --repo | --tap)
    (($# > 1)) || fail "$1 needs a value."
    case "$1" in
    --identity) identity=$2 ;;
    --notary-profile) profile=$2 ;;
    --repo) repo=$2 ;;
    --tap) tap=$2 ;;
    esac
    shift
    ;;
  -h | --help)
    sed -n '2,9s/^# \{0,1\}//p' "$0"
    exit
    ;;
  *) fail "There is no option $1. See --help." ;;
  esac
  shift
done
[[ $identity && $profile && $repo && $tap ]] || fail "Give --identity, --notary-profile, --repo and --tap."
[[ $identity == "Developer ID Application:"* ]] || fail "Apple notarizes only a Developer ID Application identity."
[[ $repo =~ ^[A-Za-z0-9_.-]+/[A-Za-z0-9_.-]+$ ]] || fail "--repo is OWNER/NAME."

root=$(cd "$(dirname "$0")/.." && pwd)
if ! $dry_run; then
  [[ $(uname -s) == Darwin ]] || fail "A release is built on macOS. Elsewhere, try --dry-run."
  [[ -z $(git -C "$root" status --porcelain) ]] || fail "The checkout has changes. Commit them first."
fi
version=$(sed -n 's/^__version__ = "\(.*\)"$/\1/p' "$root/python/rcc/__init__.py")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tree=$work/tree helper=$work/helper bundle=$work/$NAME-$version
archive=$root/dist/$NAME-$version.tar.gz
wheel=$bundle/${NAME//-/_}-$version-py3-none-any.whl

run() {
  { printf +; printf ' %q' "$@"; echo; } >&2
  $dry_run || "$@"
}

run_module() { run uv run --isolated --no-project --with "$tree" python -m "$@"; }

export_head() {
  run mkdir -p "$tree" "$helper" "$bundle" "$root/dist"
  run git -C "$root" archive --output "$work/head.tar" HEAD
  run tar -xf "$work/head.tar" -C "$tree"
  # Before the slow part, so that a wrong tap costs nothing.
  run git clone --quiet -- "$tap" "$work/tap"
}

build_universal_helper() {
  for arch in arm64 x86_64; do
    run_module rcc.setup.build "$work/$arch" "$arch"
  done
  run lipo -create -output "$helper/rcc-helper" "$work"/{arm64,x86_64}
  run_module rcc.setup.bundle "$helper/rcc-helper" "$helper/rcc-helper.app"
}

sign_and_notarize() {
  for code in "$helper/rcc-helper" "$helper/rcc-helper.app"; do
    run codesign --force --sign "$identity" --options runtime --timestamp --identifier "$IDENTIFIER" \
      --entitlements "$tree/helper-swift/Resources/rcc-helper.entitlements" "$code"
    run codesign --verify --strict "$code"
  done
  local zipped=$tree/python/rcc/prebuilt/rcc-helper.zip verdict
  run mkdir -p "$(dirname "$zipped")"
  run ditto -c -k --norsrc "$helper" "$zipped"
  # notarytool can exit 0 for a rejection.
  verdict=$(run xcrun notarytool submit "$zipped" --keychain-profile "$profile" --wait --output-format json)
  $dry_run || [[ $verdict =~ \"status\"\ *:\ *\"Accepted\" ]] || fail "Apple did not accept it: $verdict"
}

package() {
  run uv build --wheel --no-create-gitignore --out-dir "$bundle" "$tree"
  run uv pip compile --quiet --universal --generate-hashes --no-header --no-annotate --python-version 3.11 \
    --output-file "$bundle/requirements.txt" "$tree/pyproject.toml"
  run cp "$tree/scripts/install.sh" "$tree/LICENSE" "$bundle"
  COPYFILE_DISABLE=1 run tar -czf "$archive" -C "$work" "$NAME-$version"
}

formula() {
  local digest=SHA256_OF_THE_ARCHIVE
  $dry_run || digest=$(shasum -a 256 <"$archive" | cut -d' ' -f1)
  sed -e "s|@REPO@|$repo|g" -e "s|@VERSION@|$version|g" -e "s|@SHA256@|$digest|g" \
    "$root/packaging/homebrew/$NAME.rb.in"
}

publish() {
  run gh release create "v$version" --repo "$repo" --target "$(git -C "$root" rev-parse HEAD)" \
    --title "rcc $version" --generate-notes "$archive" "$wheel"
  run mkdir -p "$work/tap/Formula"
  if $dry_run; then formula; else formula >"$work/tap/Formula/$NAME.rb"; fi
  run git -C "$work/tap" add "Formula/$NAME.rb"
  run git -C "$work/tap" commit --quiet --message "$NAME $version"
  run git -C "$work/tap" push --quiet origin HEAD
}

export_head
build_universal_helper
sign_and_notarize
package
publish
