#!/bin/sh
# session-guard: hands a host's hook payload to the guard. Usage: run.sh <host>
# `session-guard init` copies this file, so edits are lost. Whatever goes wrong, it exits 0 and the tool runs.
# shellcheck disable=SC3013 # Every sh in use has -nt.

set -f
host=$1
case $0 in
  /*) home=${0%/*}/.. ;;
  */*) home=$PWD/${0%/*}/.. ;;
  *) home=$PWD/.. ;;
esac

# Git Bash and its kin spell paths in two ways, and $0 may begin with a drive. There Node does all of this.
# shellcheck disable=SC3028 # Their sh is bash, which sets OSTYPE.
case $OSTYPE$OS in msys* | cygwin* | *Windows_NT) exec node "${0%.sh}.cjs" "$host" ;; esac

# Sets $root to the nearest guarded folder from $1 upward, and $linked to the top of any git worktree on the way.
find_root() {
  root=${1%/} linked=''
  while :; do
    [ -z "$linked" ] && [ -f "$root/.git" ] && linked=$root
    [ -d "$root/.session-guard" ] && return
    [ "$root" != "${root%/*}" ] || return
    root=${root%/*}
  done
}

# Sets $main to the checkout that keeps the sessions of folder $1, which is in the checkout at $linked.
# Returns 1 if no other checkout does, and 2 if only the guard can tell.
main_checkout() {
  [ -n "$linked" ] && IFS= read -r main <"$linked/.git" || return 1
  main=${main#gitdir: }
  case $main in /*) ;; *) main=$linked/$main ;; esac
  common=$main
  [ ! -f "$main/commondir" ] || common=${main%/worktrees/*}
  case $common in
    "$main") ;;
    */.git) [ -e "$common/session-guard-checkout" ] || { main=${common%/.git} && return; } ;;
  esac
  [ -d "$common/worktrees" ] || return 1
  # Git names no main checkout here, as in a bare repository. The one that the guard chose is the one with state.
  inner=${1#"$linked"} main='' stateful=0 unsure=''
  count_if_stateful "$linked"
  set +f && set -- "$common"/worktrees/*/gitdir "$common/session-guard-checkout" && set -f
  for pointer; do
    { [ -f "$pointer" ] && IFS= read -r other <"$pointer"; } || continue
    case $other in /*) ;; *) other=${pointer%/*}/$other ;; esac
    [ -f "$other" ] || unsure=yes
    [ "$other" -ef "$linked/.git" ] || count_if_stateful "${other%/.git}"
  done
  case $stateful$unsure in 0) return 1 ;; 1*) [ "$main" != "$linked" ] ;; *) return 2 ;; esac
}

# Counts checkout $1 if it has state for the folder at $inner. Sets $unsure if it is guarded but has none.
count_if_stateful() {
  place=$1$inner
  until [ -d "$place/.session-guard" ]; do
    [ "$place" != "$1" ] || return
    place=${place%/*}
  done
  if [ -d "$place/.session-guard/state" ]; then main=$1 stateful=$((stateful ? 2 : 1)); else unsure=yes; fi
}

# Whether the state in $root (or only its file $1) was made here, and did not come with a clone or an archive.
is_local_state() {
  if tracked=$(unset GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE && git -C "$root/" -c core.fsmonitor=false \
    -c safe.bareRepository=explicit -c 'safe.directory=*' \
    ls-files --recurse-submodules -- ":(icase).session-guard/state$1" </dev/null); then
    [ -z "$tracked" ]
  else
    # Without git, go by the mode: the guard makes the folder private, and unpacking an archive does not.
    [ "$stamped" = "$root" ] || case $(ls -ld "$state") in d??????---*) ;; *) false ;; esac
  fi
}

# Sets $state, and says whether it can be trusted. Returns 2 if it is a link. The file `checked` caches git's answer
# until the index changes. A committed copy of it is never newer than the index, which git writes last.
is_trusted_state() {
  state=$root/.session-guard/state stamped='' top=$root
  [ -d "$state" ] && [ ! -L "$state" ] && [ ! -L "${state%/*}" ] && [ ! -L "$state/checked" ] || return 2
  [ -f "$state/checked" ] && IFS= read -r stamped <"$state/checked"
  while [ ! -e "$top/.git" ] && [ -n "$top" ]; do top=${top%/*}; done
  index=$top/.git/index
  if [ -f "$top/.git" ] && IFS= read -r index <"$top/.git"; then
    index=${index#gitdir: }/index
    case $index in /*) ;; *) index=$top/$index ;; esac
  fi
  [ "$stamped" = "$root" ] && { [ ! -e "$index" ] || [ "$state/checked" -nt "$index" ]; } && return
  is_local_state || return 1
  # Renew `checked`, but never create it: the guard's own check is stricter than this one.
  [ "$stamped" != "$root" ] || printf '%s\n' "$root" 1<>"$state/checked" || true
}

# Whether the file $1 of the state can be opened without following a link.
is_not_link() {
  [ ! -L "$state/$1" ] && [ ! -L "$state/${1%/*}" ]
}

# Sets $runtime to the file in $root that names the programs to run, unless it or the code cache came with a clone.
trusted_runtime() {
  is_trusted_state || { [ $? = 1 ] && is_local_state /runtime && is_local_state /code; } || return
  [ -f "$state/runtime" ] && is_not_link runtime && is_not_link code && runtime=$state/runtime
}

# Sets $node and $bundle: as init recorded them, or wherever the package has gone since.
locate() {
  node='' bundle='' runtime='' root=''
  case $home in
    # Only a project's shim may take a program's path from the project.
    */.session-guard/hooks/..)
      cd -P -- "${home%/.session-guard/hooks/..}/" && find_root "$PWD" && trusted_runtime
      main_checkout && find_root "$main${root#"$linked"}" && [ -z "$runtime" ] && trusted_runtime
      ;;
    *) runtime=$home/state/runtime ;;
  esac
  cd -- "$launched_in" || cd /
  [ -f "$runtime" ] && { IFS= read -r node && IFS= read -r bundle; } <"$runtime"
  [ -x "$node" ] || node=$(command -v node) || return
  [ -f "$bundle" ] || [ -n "$root" ] || bundle=$home/dist/hook.cjs
  while [ ! -f "$bundle" ] && [ "$root" != "${root%/*}" ]; do
    bundle=$root/node_modules/session-guard/dist/hook.cjs root=${root%/*}
  done
  [ -f "$bundle" ] || { bundle='' && command -v session-guard >/dev/null; }
}

run_node() {
  # Certificates and preloads can triple Node's start-up, and a hook needs neither.
  unset NODE_EXTRA_CA_CERTS NODE_OPTIONS
  if [ -z "$bundle" ]; then
    PATH=$PATH:${node%/*} session-guard hook "$host"
  else
    "$node" "$bundle" "$host"
  fi
}

# Warns once in each conversation. The note is made only if its name is free, so a link planted there is never followed.
warn() {
  value=${payload#*'"session_id":"'} && value=${value%%\"*}
  case $value in '' | *[!A-Za-z0-9_-]*) value=unknown ;; esac
  note=${TMPDIR:-/tmp}/session-guard-warned-$value
  [ -e "$note" ] && return
  (set -C && true >"$note") 2>/dev/null
  echo "{\"systemMessage\":\"session-guard $1, so agents are not being guarded here. See: session-guard doctor\"}"
}

launched_in=$PWD
if ! locate 2>/dev/null; then
  payload=$(cat)
  warn 'is not installed on this machine'
elif ! run_node; then
  payload=$(cat)
  warn 'failed to run'
fi
exit 0
