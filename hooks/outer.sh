#!/bin/sh
# The entry for hooks that are installed outside the workspace: a user's, or the plugin's.
#   outer.sh <host> <launch folder> <settings file>...
# A client runs the hooks of every scope, so this leaves the call to the project's own if one of those files
# holds them. A file is relative to the launch folder or, after ":/", to the top of its repository.
# It reads the workspace's files and never runs one.

project_has_hooks() {
  launch=$1 folder=$1 top='' wired=''
  shift
  while :; do
    [ -f "$folder/.session-guard/hooks/run.sh" ] && wired=yes
    [ -z "$top" ] && [ -e "$folder/.git" ] && top=$folder
    [ "$folder" = "${folder%/*}" ] && break
    folder=${folder%/*}
  done
  # In a worktree, the personal settings that load are the main checkout's.
  main=${top:-$launch}
  if [ -f "$main/.git" ] && read -r _ link <"$main/.git"; then
    case $link in /*) ;; *) link=$main/$link ;; esac
    case $link in */.git/worktrees/*) main=${link%/.git/worktrees/*} ;; esac
  fi
  [ -n "$wired" ] || [ -f "$main/.session-guard/hooks/run.sh" ] || return 1
  for file; do
    case $file in
      :/*.local.json) file=$main/${file#:/} ;;
      :/*) file=${top:-$launch}/${file#:/} ;;
      *) file=$launch/$file ;;
    esac
    [ -f "$file" ] && grep -qsF .session-guard/hooks/run.sh "$file" && return 0
  done
  return 1
}

host=$1
shift
# The payload is read all the same, since a client reports a hook that closes its input early.
[ -z "${SESSION_GUARD_PROBE-}" ] && project_has_hooks "$@" && exec cat >/dev/null
exec sh "${0%/*}/run.sh" "$host"
