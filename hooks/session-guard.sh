#!/bin/sh
# session-guard.sh <id>
# Exits 1, naming the active session and the options, unless <id> is the active one or none is active.
set -- check -- "$@"

# This file stands alone, so that it can be copied or linked. It runs the package that it is in, else the one on
# the PATH, else the project's.
case $0 in */*) package=${0%/*}/.. ;; *) package=.. ;; esac
PATH=$PATH:$PWD/node_modules/.bin
if command -v node >/dev/null; then
  [ -f "$package/bin/session-guard.cjs" ] && [ -f "$package/dist/cli.cjs" ] &&
    exec node "$package/bin/session-guard.cjs" "$@"
  command -v session-guard >/dev/null && exec session-guard "$@"
fi
echo 'session-guard or Node is not installed, so the session was not checked.' >&2
