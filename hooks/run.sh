#!/bin/sh
# session-guard: hands a host's hook payload to the guard. Usage: run.sh <host>
# `session-guard init` copies this file; edits are lost. Whatever goes wrong, it exits 0 and the tool runs.

host=$1
case $0 in
  */*) home=${0%/*}/.. ;;
  *) home=.. ;;
esac

# Sets $node and $bundle: as init recorded them, or wherever the package has gone since.
locate() {
  node='' bundle=''
  { IFS= read -r node && IFS= read -r bundle; } 2>/dev/null <"$home/state/runtime"
  [ -x "$node" ] || node=$(command -v node) || return
  for bundle in "$bundle" "$home/dist/hook.cjs" "$home/../node_modules/session-guard/dist/hook.cjs"; do
    [ -f "$bundle" ] && return
  done
  bundle=$(command -v session-guard) && set_cli=hook
}

set_cli=''
if locate; then
  unset NODE_EXTRA_CA_CERTS NODE_OPTIONS
  "$node" "$bundle" $set_cli "$host"
else
  cat >/dev/null
  echo '{"systemMessage":"session-guard is not installed here, so agents are not being guarded."}'
fi
exit 0
