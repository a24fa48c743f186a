#!/usr/bin/env bash
# Gives a bare, signed helper full access to Calendar and Reminders, where nobody can answer a prompt.
# It edits macOS's privacy database, so it runs only on a GitHub-hosted runner, which is thrown away.
#
# usage: grant-access.sh HELPER
set -euo pipefail

fail() {
  printf 'grant-access.sh: %s\n' "$1" >&2
  exit 1
}

[[ ${RUNNER_ENVIRONMENT-} == github-hosted ]] || fail "This is for GitHub's throwaway runners. On a Mac, run rcc setup."
helper=$(realpath "$1")

# macOS knows a bare program by its path and its designated requirement.
requirement=$(codesign --display -r- "$helper" | sed -n 's/^\(# \)\{0,1\}designated => //p')
[[ $requirement ]] || fail "$helper is not signed."
compiled=$RUNNER_TEMP/requirement.bin
csreq -r "=$requirement" -b "$compiled"

# The user's database is in the home folder up to macOS 26, and in a protected container from 27.
databases=$(sudo find "$HOME/Library/Application Support/com.apple.TCC" /private/var/containers/Data/ProtectedSystem \
  -name TCC.db 2>/dev/null || true)
[[ $databases ]] || fail "No privacy database is within reach on this image."

# client_type 1 is a path, auth_value 2 is "allowed" and auth_reason 2 is the user's consent.
# A Calendar grant has been at auth_version 2 since macOS 14 divided it into full and write-only.
quote="'"
while IFS= read -r database; do
  sudo sqlite3 "$database" "
    INSERT OR REPLACE INTO access (service, auth_version, client, client_type, auth_value, auth_reason, csreq)
    SELECT column1, column2, '${helper//$quote/$quote$quote}', 1, 2, 2, X'$(od -An -v -tx1 "$compiled" | tr -d ' \n')'
    FROM (VALUES ('kTCCServiceCalendar', 2), ('kTCCServiceReminders', 1))"
  echo "Granted in $database"
done <<<"$databases"
