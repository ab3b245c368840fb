#!/bin/sh
# Installs the pinned clients, then runs the real-client suite. Arguments go to vitest.
# CLIENTS_PREFIX names another folder in which npm has installed them.
set -eu
cd "$(dirname "$0")/../.."

pinned=test/clients/pinned
if [ -z "${CLIENTS_PREFIX-}" ] && ! cmp -s $pinned/package-lock.json $pinned/node_modules/.installed-lock; then
  # Not `npm ci`, which refuses a lock file that lacks the clients' builds for other systems.
  npm install --no-save --prefix $pinned --no-audit --no-fund
  cp $pinned/package-lock.json $pinned/node_modules/.installed-lock
fi

set -- node_modules/.bin/vitest run --project clients "$@"
# Where it is allowed, the clients get a network that holds nothing but the scripted model.
if unshare --net ip link set lo up 2>/dev/null; then
  exec unshare --net sh -c 'ip link set lo up && exec "$@"' sh "$@"
fi
exec "$@"
