#!/bin/sh
# Runs the real-client suite against the latest version of each pinned client. Arguments go to vitest.
# They are installed in a temporary folder, so the pins and their install stay as they are.
set -eu
cd "$(dirname "$0")/../.."

CLIENTS_PREFIX=$(mktemp -d)
export CLIENTS_PREFIX
trap 'rm -rf "$CLIENTS_PREFIX"' EXIT
trap 'exit 130' HUP INT TERM

packages=$(node -p 'Object.keys(require("./test/clients/pinned/package.json").dependencies).join("@latest ") + "@latest"')
# shellcheck disable=SC2086 # One word for each package.
npm install --prefix "$CLIENTS_PREFIX" --save-exact --no-audit --no-fund $packages

status=0
sh test/clients/run.sh "$@" || status=$?
# Last, so that the versions stand beside the result.
node -e '
  const pins = require("./test/clients/pinned/package.json").dependencies;
  const latest = require(process.env.CLIENTS_PREFIX + "/package.json").dependencies;
  console.log("Installed for this run:");
  for (const [name, version] of Object.entries(latest)) console.log(`  ${name} ${version} (pinned: ${pins[name]})`);
'
exit $status
