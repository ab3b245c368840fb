#!/bin/sh
# session-guard: hands a client's hook payload to the guard. Usage: run.sh <host>
# `session-guard init` copies this file, so edits are lost. Whatever goes wrong, it exits 0 and the tool runs.
#
# It decides nothing. It forwards the call to the workspace's hook server, or else starts Node, which starts a server.
# shellcheck disable=SC3013,SC3025,SC3028,SC3040,SC3045,SC3067 # /dev/tcp, `read -t` and the like run only under bash 3.2 or later.

# Git Bash and its kin spell paths in two ways, and $0 may begin with a drive. There Node does all of this.
case $OSTYPE$OS in msys* | cygwin* | *Windows_NT) exec node "${0%.sh}.cjs" "$1" ;; esac

# Sets $found to the nearest folder, from $2 upward, that holds $1.
find_upward() {
  found=${2%/}
  until [ -e "$found/$1" ]; do
    [ "$found" != "${found%/*}" ] || return
    found=${found%/*}
  done
}

# Sets $root to the nearest guarded folder, and $served to the folder whose server takes the call: $root, or in a git
# worktree the same folder in the main checkout. Outside any workspace it is this script's own, $shim_folder.
find_workspace() {
  root='' git_dir='' shim_folder=''
  cd -P -- "${0%run.sh}.." && shim_folder=$PWD && served=$PWD || return
  case $shim_folder in */.session-guard) ;; *) cd -P -- "$launched_in" || return ;; esac
  find_upward .session-guard "$PWD" && root=$found served=$found || return
  find_upward .git "$root" && [ -f "$found/.git" ] && IFS= read -r git_dir <"$found/.git" || return
  inner=${root#"$found"} git_dir=${git_dir#gitdir: }
  case $git_dir in /*) ;; *) git_dir=$found/$git_dir ;; esac
  cd -P -- "${git_dir%/.git/worktrees/*}$inner" && [ -d .session-guard ] && served=$PWD
}

# Whether the endpoint file names a running process of this user's. Sets what is needed to call it.
find_server() {
  case $XDG_STATE_HOME in /*) endpoint=$XDG_STATE_HOME ;; *) endpoint=$HOME/.local/state ;; esac
  endpoint=$endpoint/session-guard/servers$served/endpoint.1
  [ "$SESSION_GUARD_SERVER" != off ] && [ -z "$SESSION_GUARD_ATTEMPT$SESSION_GUARD_PROBE" ] && [ -O "$endpoint" ] &&
    read -r pid port password countersign _ <"$endpoint" && kill -0 "$pid"
}

# Fails if the payload goes on past 256 KB, which Node reads much sooner than the shell.
read_payload() {
  # The builtin saves a fork, but reads byte by byte. Unlike `head`, `dd` takes no more than it passes on.
  IFS= read -r -d '' -n 2500 payload || return 0
  payload=$payload$(dd bs=16384 count=16)
  if IFS= read -r -d '' -n 1 more; then payload=$payload$more && false; fi
}

whole_payload() { printf %s "$payload" && cat; }
send_request() { printf '%s\0' "$host" $$ "$stat" "$launched_in" && export -p && printf '\0%s\0' "$payload"; }

# Prints the answer of the server on descriptor 3, or fails. src/server/protocol.ts describes the exchange.
ask_server() {
  stat='' && { [ ! -e /proc/self/stat ] || IFS= read -r stat </proc/self/stat; }
  # The payload is read while the server prepares its reply.
  echo "$password" >&3 && read_payload && read -r -t 1 -n 200 word rest <&3 && [ "$word" = "$countersign" ] || return
  attempt=$rest
  # A stopped server would block a write that overfills the socket's buffer.
  if [ ${#payload} -lt 16000 ]; then send_request >&3; else send_request >&3 & fi
  while IFS= read -r -t 1 line <&3; do
    case $line in
      'answer '*) printf %s "${line#answer }" && return 0 ;;
      'file '*) cat -- "${line#file }" && return 0 || return 1 ;;
      'declined '*) attempt=${line#declined } && return 1 ;;
    esac
  done
  false
}

host=$1 launched_in=$PWD attempt=$SESSION_GUARD_ATTEMPT payload='' CDPATH=''
find_workspace 2>/dev/null
cd -- "$launched_in" 2>/dev/null || cd /
if find_server 2>/dev/null; then
  # Only bash can open a socket. -p keeps it from loading the user's start-up file and exported functions.
  [ -z "$BASH_VERSION" ] && command -v bash >/dev/null && exec bash --posix -p "$0" "$host"
  # A connection that breaks must not end this script.
  [ -n "$BASH_VERSION" ] && set -o posix && trap '' PIPE && attempt=0 &&
    { ask_server 3<>"/dev/tcp/127.0.0.1/$port"; } 2>/dev/null && exit 0
fi

# Sets $runtime to the file in the workspace $1 that names the programs to run, unless a clone or an archive brought it.
trust_runtime() {
  state=$1/.session-guard/state
  [ -f "$state/runtime" ] && [ ! -L "$state/runtime" ] && [ ! -L "$state" ] && [ ! -L "${state%/*}" ] || return
  stamp='' && { [ ! -f "$state/checked" ] || IFS= read -r stamp <"$state/checked"; }
  # The guard stamps the folder once it has asked git. A committed stamp is older than the index, which git writes last.
  if [ "$stamp" = "$1" ] && [ ! -L "$state/checked" ] &&
    { ! find_upward .git "$1" || { [ -f "$found/.git/index" ] && [ "$state/checked" -nt "$found/.git/index" ]; }; }; then
    true
  elif tracked=$(unset GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE && exec git -C "$1/" -c core.fsmonitor=false \
    -c safe.bareRepository=explicit -c 'safe.directory=*' \
    ls-files --recurse-submodules -- ':(icase).session-guard/state/runtime'); then
    [ -z "$tracked" ]
  else
    # Without git, go by the stamp, or by the mode: it makes the folder private, and unpacking does not.
    [ "$stamp" = "$1" ] || case $(ls -ld "$state") in d??????---*) ;; *) false ;; esac
  fi && runtime=$state/runtime
}

# Looks in this checkout, the main one, and then the other worktrees, since a bare repository has no main checkout.
find_runtime() {
  trust_runtime "$root" || trust_runtime "$served" && return
  [ -n "$git_dir" ] || return
  for pointer in "${git_dir%/worktrees/*}"/worktrees/*/gitdir "${git_dir%/worktrees/*}/session-guard-checkout"; do
    [ -f "$pointer" ] && IFS= read -r other <"$pointer" || continue
    case $other in /*) ;; *) other=${pointer%/*}/$other ;; esac
    trust_runtime "${other%/.git}$inner" && return
  done
}

# Sets $node and $bundle: as init recorded them, or wherever the package has gone since.
find_package() {
  node='' bundle='' runtime='' in_modules=node_modules/session-guard/dist/hook.cjs
  # Only a project's shim may take a program's path from the project.
  case $shim_folder in */.session-guard) find_runtime ;; *) runtime=$shim_folder/state/runtime root='' ;; esac
  [ -f "$runtime" ] && { IFS= read -r node && IFS= read -r bundle; } <"$runtime"
  [ -x "$node" ] || node=$(command -v node) || return
  [ -f "$bundle" ] && return
  if [ -z "$root" ]; then
    bundle=$shim_folder/dist/hook.cjs
  elif find_upward $in_modules "$root" || find_upward $in_modules "$served"; then
    bundle=$found/$in_modules
  fi
  [ -f "$bundle" ] || { bundle='' && command -v session-guard >/dev/null; }
}

run_node() {
  # Certificates and preloads can triple Node's start-up, and a hook needs neither.
  unset NODE_EXTRA_CA_CERTS NODE_OPTIONS
  export SESSION_GUARD_SHIM="$shim_folder" SESSION_GUARD_ATTEMPT="$attempt"
  [ -z "$bundle" ] || exec "$node" "$bundle" "$host"
  PATH=$PATH:${node%/*} exec session-guard hook "$host"
}

# Warns once in each conversation. The note is made only if its name is free, so a link planted there is never followed.
warn() {
  conversation=$(whole_payload | sed -n '1s/^[^{]*{[^{]*"session_id": *"\([A-Za-z0-9_-]*\)".*/\1/p')
  note=${TMPDIR:-/tmp}/session-guard-warned-${conversation:-unknown}
  [ -e "$note" ] && [ -z "$SESSION_GUARD_PROBE" ] && return
  (set -C && true >"$note") 2>/dev/null
  echo "{\"systemMessage\":\"session-guard $1, so agents are not being guarded here. $2\"}"
}

if ! find_package 2>/dev/null; then
  warn 'is not installed on this machine' 'Install the session-guard package, and run: session-guard init'
elif ! if [ -n "$payload" ]; then whole_payload 2>/dev/null | run_node; else (run_node); fi; then
  warn 'failed to run' 'See: session-guard doctor'
fi
exit 0
