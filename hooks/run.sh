#!/bin/sh
# session-guard: hands a host's hook payload to the guard. Usage: run.sh <host>
# `session-guard init` copies this file, so edits are lost. Whatever goes wrong, it exits 0 and the tool runs.
#
# Starting Node costs ten times as much as this whole script, so a call that cannot concern the guard ends
# here. The script decides nothing: wherever it is not certain, it starts Node.
# shellcheck disable=SC2048,SC2086,SC3013 # Word splitting is the parser here, and every sh in use has -nt.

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

# Generated from the shell analysis: cues are patterns for commands that may change files or sessions.
cues=' mkdir | touch | tee | sponge | rm | unlink | rimraf | trash | rmdir | shred | truncate | dd | cp | mv | ln | rsync | ditto | install -| install * -|sed *-i|sed *-Ei|sed *-ri|sed *-ni|sed *-zi|sed *-si|sed *-nEi|sed *-nri|sed *-sEi|sed *-zEi|sed *-Ezi| perl *-*i| apply*patch | curl *-*o| curl *-*O| wget | tar | unzip | find *-delete| find *-exec| gh *checkout |session-guard|session-start|session-closeout| sh | bash | zsh | dash | eval | xargs | pwsh| powershell| env -| tmux | screen '
# Generated too: git's commands that leave uncommitted work alone. Any other word may be an alias.
harmless_git=' status diff log show blame grep shortlog describe reflog range-diff branch tag remote fetch push config notes init clone help version rev-parse rev-list ls-files ls-tree ls-remote cat-file merge-base merge-tree diff-tree diff-index diff-files for-each-ref show-ref symbolic-ref name-rev check-ignore check-attr cherry count-objects fsck gc hash-object format-patch '
# Generated from src/shell/reads-only.ts, which explains them.
readers=' cat head tail nl wc grep egrep fgrep cut tr jq diff cmp od ls stat du df cd pwd which basename dirname realpath readlink echo true false sleep date ps uname whoami '
checked_readers=' rg find sed sort uniq test printf gh:api git:status git:diff git:log git:show git:blame git:grep git:shortlog git:describe git:branch git:remote git:rev-parse git:rev-list git:ls-files git:ls-tree git:cat-file git:merge-base git:show-ref git:for-each-ref gh:pr:view gh:pr:list gh:pr:diff gh:pr:checks gh:issue:view gh:issue:list gh:run:view gh:run:list '
writing_arguments='rg:--pre* rg:--hostname-bin* find:-delete find:-exec* find:-ok* find:-fp* find:-fls sed:-[!n]* sed:-n?* sort:-*o* uniq:[!-]* uniq:- uniq:-[!cdu]* test:-v printf:-v* git:--ou* git:--op* git:-O* git:-[!-]*O*'

# BEGIN names generated from src/hosts/
# Sets the names of the payload's keys.
set_keys() {
  case $host in
    opencode) event_key=hook tool_key=tool input_key=input arguments_key=args path_key=filePath ;;
    pi) event_key=hook_event_name tool_key=tool_name input_key=tool_input arguments_key=tool_input path_key=path ;;
    *) event_key=hook_event_name tool_key=tool_name input_key=tool_input arguments_key=tool_input path_key=file_path ;;
  esac
}

# Sets $call from $kind, which is <event>-<tool>. It stays empty for an event that is no tool call.
classify_call() {
  case $kind in
    PreToolUse-Read | BeforeTool-read_file | tool.execute.before-read | PreToolUse-read_file | tool_call-read) call='before-read' ;;
    PreToolUse-Bash | BeforeTool-run_shell_command | tool.execute.before-bash | tool.execute.before-shell | PreToolUse-run_shell_command | tool_call-bash) call='before-shell' ;;
    PostToolUse-Bash | PostToolUseFailure-Bash | AfterTool-run_shell_command | tool.execute.after-bash | tool.execute.after-shell | PostToolUse-run_shell_command | PostToolUseFailure-run_shell_command | tool_result-bash) call='after-shell' ;;
    PreToolUse-Write | PreToolUse-Edit | PostToolUse-Write | PostToolUse-Edit | PostToolUseFailure-Write | PostToolUseFailure-Edit | PreToolUse-apply_patch | PostToolUse-apply_patch | BeforeTool-write_file | BeforeTool-replace | AfterTool-write_file | AfterTool-replace | tool.execute.before-write | tool.execute.before-edit | tool.execute.before-apply_patch | tool.execute.before-patch | tool.execute.after-write | tool.execute.after-edit | tool.execute.after-apply_patch | tool.execute.after-patch | PreToolUse-write_file | PreToolUse-edit | PostToolUse-write_file | PostToolUse-edit | PostToolUseFailure-write_file | PostToolUseFailure-edit | tool_call-write | tool_call-edit | tool_result-write | tool_result-edit) call='write' ;;
    PreToolUse-?* | PostToolUse-?* | PostToolUseFailure-?* | BeforeTool-?* | AfterTool-?* | tool.execute.before-?* | tool.execute.after-?* | tool_call-?* | tool_result-?*) call=other ;;
  esac
}

names_another_folder() { case $input in *'"dir_path":'* | *'"workdir":'* | *'"directory":'*) ;; *) false ;; esac; }
are_launch_folders_unguarded() { are_unguarded "$launched_in" "$CLAUDE_PROJECT_DIR" "$GEMINI_PROJECT_DIR" "$SESSION_GUARD_ROOT"; }
is_empty_prompt() { case $host:$kind:$head in qwen:UserPromptSubmit:*',"prompt":""}') ;; *) false ;; esac; }
needs_json() { [ -n "$CURSOR_VERSION" ]; }
# END generated names

# Sets $value to the string under key $1 in the JSON text $2. It ends at an escaped quote too.
string_at() {
  value=${2%%\""$1"\":\"*}
  [ "$value" != "$2" ] || return
  rest=${2#"$value\"$1\":\""}
  value=${rest%%\"*}
  [ "$value" != "$rest" ]
}

# Whether $value has something in it, and no escape.
is_plain() {
  case $value in '' | *\\*) false ;; esac
}

plain_at() {
  string_at "$@" && is_plain
}

# Like string_at, for an argument of the tool. Fails unless the key is the only one of its name, and at the top.
argument_at() {
  case $input in *\""$1"\"*\""$1"\"*) return 1 ;; esac
  arguments=${input#*\""$arguments_key"\":\{}
  case ${arguments%%\""$1"\":\"*} in *[\{\}]* | *[!,]) return 1 ;; esac
  string_at "$1" "$arguments"
}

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

# Sets $root to the workspace of folder $1. Returns 1 if there is none, and 2 if only the guard can tell.
workspace_of() {
  cd -P -- "$1" 2>/dev/null || return 2
  find_root "$PWD"
  found=$?
  main_checkout "$PWD"
  case $? in 1) return $found ;; 2) return 2 ;; esac
  # With "worktrees": "separate", a worktree keeps state of its own.
  case $found$root in "0$linked" | "0$linked"/*) [ ! -e "$root/.session-guard/state/agents" ] || return 2 ;; esac
  find_root "$main${PWD#"$linked"}" || return $((found ? 1 : 2))
}

# Whether none of these folders is in a workspace. $cwd has been checked already.
are_unguarded() {
  for folder; do
    [ -z "$folder" ] || [ "$folder" = "$cwd" ] && continue
    workspace_of "$folder"
    [ $? = 1 ] || return
  done
}

# Whether the guard has handled a call of this agent since anything about the active session last changed. Sets $agent.
is_agent_current() {
  case ${head#"$before_input"} in *'"agent_id":'*) return 1 ;; esac
  case $before_input in
    *'"agent_id":'*) plain_at agent_id "$before_input" && agent=$host-$value ;;
    *'"parent_session_id":"'*) plain_at session_id "$before_input" && agent=$host-$value ;;
    *) plain_at session_id "$before_input" && agent=${SESSION_GUARD_AGENT:-$host-$value} ;;
  esac || return
  case $agent in *[!A-Za-z0-9_-]*) return 1 ;; esac
  is_not_link active && is_not_link "seen/$agent" && is_not_link "calls/$agent" || return
  agent_record=$state/agents/$agent
  [ -f "$agent_record" ] && [ "$agent_record" -nt "$state/active" ] && [ ! -e "$state/intent.json" ] || return
  [ ! -e "$state/../config.json" ] || [ "$agent_record" -nt "$state/../config.json" ] || return
  IFS= read -r active <"$state/active" || return
  metadata=$root/sessions${active:+/$active/metadata.json}
  if [ -e "$metadata" ]; then [ "$agent_record" -nt "$metadata" ]; else [ -z "$active" ]; fi
}

# Moves $rest past a text in the quotes $1, and adds it to $outline. Fails if the shell would expand a part of it.
# The text is still JSON, in which a double quote is \" and a backslash is \\.
outline_quoted() {
  quoted=${rest%%[\\\"\'\$\`]*}
  rest=${rest#"$quoted"}
  while :; do
    case $1$rest in
      "''"*) rest=${rest#?} && break ;;
      '"\"'*) rest=${rest#??} && break ;;
      ? | ?\"* | ?\\u* | '"\\\n'*) return 1 ;;
      '"\\\"'* | '"\\\\'*) rest=${rest#????} ;;
      '"\\$'* | '"\\`'*) rest=${rest#???} ;;
      ?\\?*) rest=${rest#??} ;;
      \'[\$\`]* | \"\'* | '"$\"'* | '"$|'*) rest=${rest#?} ;;
      *) return 1 ;;
    esac
    quoted="$quoted " rest=${rest#"${rest%%[\\\"\'\$\`]*}"}
  done
  case $quoted in
    '') quoted='*' ;;
    -*[\ \;\*\?\[\{]*) quoted=-% ;;
    *[\ \;\*\?\[\{]*) quoted=% ;;
  esac
  outline=$outline$quoted
}

# Sets $outline to the shell command with ; between its commands, without quotes, and with % for text that cannot
# stand unquoted. Fails at an expansion, a comment, a subshell or a redirection to a file.
outline_command() {
  argument_at command || return
  outline=''
  while :; do
    piece=${rest%%[\\\"\'\$\`\<\>\(\)\#\;\&\|]*}
    outline=$outline$piece rest=${rest#"$piece"}
    case $rest in
      \"*) return 0 ;;
      \'*) rest=${rest#?} && outline_quoted \' || return ;;
      '\"'*) rest=${rest#??} && outline_quoted \" || return ;;
      [\;\|]*) outline="$outline;" rest=${rest#?} ;;
      '&&'* | '\n'*) outline="$outline;" rest=${rest#??} ;;
      '\\\n'*) rest=${rest#????} ;;
      \\\\[\(\)\|\ .]*) outline=$outline% rest=${rest#???} ;;
      '>&1'* | '>/dev/null'*)
        case $piece in *' ' | *' 2') outline=${outline%2} ;; *) return 1 ;; esac
        case $rest in '>&1'*) rest=${rest#???} ;; *) rest=${rest#>/dev/null} ;; esac
        case $rest in [\ \;\|\&\"]* | '\n'*) ;; *) return 1 ;; esac
        ;;
      *) return 1 ;;
    esac
  done
}

# Whether these words, from an outline, are a command that only reads.
is_reader() {
  [ $# != 0 ] || return 0
  case $readers in *" $1 "*) return 0 ;; esac
  program=$1 && shift
  words=$*
  while [ "$program" = git ]; do
    case "$1 ${2:-*}" in
      '--no-pager '*) shift ;;
      '-C '*[\*\?\[\{]*) return 1 ;;
      '-C '*) shift 2 ;;
      *) break ;;
    esac
  done
  case $program in *:*) return 1 ;; esac
  case $checked_readers in *" $program "* | *" $program:$1 "* | *" $program:$1:$2 "*) ;; *) return 1 ;; esac
  [ "$program" != sed ] || case $1:$2 in -n:*[!0123456789,]*p) return 1 ;; -n:*p) ;; *) return 1 ;; esac
  for word in $words; do
    # A glob, or text that the outline leaves out, could spell any option.
    case ${word%%=*} in [\*\?\[\{]* | -*[\*\?\[\{%]*) return 1 ;; esac
    for pattern in $writing_arguments; do
      # shellcheck disable=SC2254 # It is a pattern.
      case $program:$word in $pattern) return 1 ;; esac
    done
  done
}

# Whether the shell command changes no file. It must agree with src/shell/reads-only.ts, which says why.
only_reads() {
  outline_command || return
  IFS=';' && set -- $outline && IFS=' '
  for part; do
    is_reader $part || return
  done
}

# Sets $text to the shell command, without its double quotes.
read_command() {
  argument_at command || return
  text=''
  while [ "$value" != "${value%\\}" ]; do
    text=$text${value%\\}
    rest=${rest#"$value"\"}
    value=${rest%%\"*}
    [ "$value" != "$rest" ] || return
  done
  text="$text$value "
}

# Whether each git among these words is given a harmless command, after no option but -C and --no-pager.
is_harmless_git() {
  after=''
  for word; do
    case $after:$word in
      git:-C) after=folder ;;
      git:--no-pager) ;;
      # Quotes have been dropped, so a folder that had them may be more words than one, or none.
      folder:*) case $input in *" -C $word "*) after=git ;; *) return 1 ;; esac ;;
      git:*) case $harmless_git in *" $word "*) after='' ;; *) return 1 ;; esac ;;
      *.git) ;;
      *git | *git@*) after=git ;;
    esac
  done
}

# Whether $text is free of expansions, escapes, redirections to files, and every cue.
is_plain_command() {
  case $text in *[\$\`\{\\]*) return 1 ;; esac
  rest=$text
  while [ "$rest" != "${rest%%>*}" ]; do
    rest=${rest#"${rest%%>*}>"}
    case $rest in '&1'[' ;|)']* | /dev/null[' ;|)&']*) ;; *) return 1 ;; esac
  done
  IFS=\' && set -- $text && IFS='' && text="$*"
  case $text in *git*) IFS=' ;&|()<>' && set -- $text && is_harmless_git "$@" || return ;; esac
  IFS=' ;&|()</=@,>' && set -- $text && IFS=' ' && set -- $* && text=' '
  for word; do
    text="$text$word "
    # A command can be glued to its option, as in `npx -crm` and `env -Srm`.
    case $word in -[!-]*) ;; *) continue ;; esac
    while [ "$word" != "${word#*[cS]}" ]; do word=${word#*[cS]} && text="$text$word "; done
  done
  IFS='|' && set -- $cues && IFS=' '
  for cue; do
    case $text in *$cue*) return 1 ;; esac
  done
}

# Whether no session has come, gone or changed its metadata since this agent's call began.
sessions_are_unchanged() {
  began=$state/calls/$agent
  [ -f "$began" ] && { [ ! -e "$root/sessions" ] || [ "$began" -nt "$root/sessions" ]; } || return
  is_not_link watch && IFS= read -r watched <"$state/watch" && [ -n "$watched" ] || return
  for name in $watched; do
    set +f && set -- "$root"/sessions/$name/metadata.json && set -f
    for file; do
      [ "$began" -nt "$file" ] || [ ! -e "$file" ] || return
    done
  done
}

# If no file has changed since the last recorded step, appends $1 (a command begins or ends) to the change record.
# The guard's note says where the record is (see src/changes/store/shim-settings.ts), and is empty if there is none.
is_recorded() {
  is_not_link "recording/$agent" && [ -f "$state/recording/$agent" ] || return
  {
    IFS= read -r checkout || return 0
    IFS= read -r store && IFS= read -r own && IFS= read -r gitdir && IFS= read -r common && IFS= read -r git
  } <"$state/recording/$agent" || return
  # The note may be for another checkout than the one that this command runs in.
  place=$PWD
  until [ "$place" = "$checkout" ]; do
    [ -n "$place" ] && [ ! -e "$place/.git" ] || return
    place=${place%/*}
  done
  [ -f "$own/calls/$agent" ] && [ ! -e "$own/unreported/$agent" ] && IFS= read -r options <"$own/options" || return
  # After HEAD has moved, the guard must look, or it would take a later edit for something that git brought.
  [ -z "$gitdir" ] || [ ! "$gitdir/logs/HEAD" -nt "$own/state" ] || return
  entry=$1
  set -- "$git" -C "$checkout" -c core.fsmonitor= ls-files --modified --others --exclude-standard $options
  [ -z "$common" ] || [ ! -f "$common/info/exclude" ] || set -- "$@" "--exclude-from=$common/info/exclude"
  ! command -v timeout >/dev/null || set -- timeout 2 "$@"
  differing=$(
    unset GIT_COMMON_DIR GIT_OBJECT_DIRECTORY
    export GIT_DIR="$store" GIT_WORK_TREE="$checkout" GIT_INDEX_FILE="$own/index"
    exec "$@" "--exclude-from=$own/nested" </dev/null
  ) && [ -z "$differing" ] && printf '\n%s' "$entry" >>"$own/calls/$agent"
}

# Whether the shell command leaves the guard nothing to judge or record. $1 is as for is_recorded.
needs_no_node() {
  only_reads && return
  read_command && is_plain_command || return
  # Such a command may have changed any session's status, and only the guard looks at them all.
  case $call$text in after-shell*metadata*) return 1 ;; esac
  is_recorded "$1"
}

# Whether this call can end here, without Node.
can_skip() {
  # Look for keys only before the tool's input, so that the agent's text cannot pass for one.
  set_keys
  before_input=${head%%\""$input_key"\":*}
  input=${head#"$before_input"}
  ! names_another_folder || return
  plain_at cwd "$before_input" && cwd=$value || return
  workspace_of "$cwd"
  case $? in
    1) are_launch_folders_unguarded && return || return 1 ;;
    2) return 1 ;;
  esac
  plain_at $event_key "$before_input" && kind=$value || return
  [ -n "$input" ] || { is_empty_prompt; return; }
  is_trusted_state || return
  [ ! -e "$state/off" ] || { is_not_link off; return; }

  plain_at $tool_key "$before_input" || plain_at $tool_key "$input" || return
  kind=$kind-$value
  input=${input%%\"tool_response\":*}
  classify_call
  case $call in
    before-read)
      # A read is redirected only if its path does not exist.
      argument_at $path_key && is_plain && case $value in *..*) false ;; esac &&
        [ -e "$value" ] && is_agent_current
      ;;
    before-shell)
      is_agent_current && needs_no_node "+ command ${kind##*-}" &&
        { [ -s "$state/calls/$agent" ] || echo >>"$state/calls/$agent"; }
      ;;
    after-shell)
      is_agent_current && sessions_are_unchanged && needs_no_node '- command' && true >"$began"
      ;;
    *) false ;;
  esac && true >"$state/seen/$agent"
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
  elif [ -z "$SESSION_GUARD_PROBE" ] && [ -f "$runtime" ] && [ -f "${bundle%.cjs}-cached.cjs" ]; then
    case $kind in *[!A-Za-z_.-]*) kind='' ;; esac
    cache=${runtime%/*}/code/$host-$kind
    case $call in write) needed=hook-files ;; *) needed=hook ;; esac
    set -- "${bundle%.cjs}-cached.cjs" "$host" "$cache" $needed
    # Not reseeding V8's hash tables, a server's defence against floods, saves a tenth of Node's start-up. But with any
    # V8 flag Node compiles its own modules afresh, which costs more in a call that goes on to start git.
    case $call:$kind in write:Pre* | write:*[Bb]efore*) flag=--no-rehash-snapshot ;; *) flag='' ;; esac
    # A Node that lacks the flag exits 9 before it has read anything.
    "$node" $flag "$@" || { [ $? = 9 ] && "$node" "$@"; } || { rm -f "$cache" && false; }
  else
    "$node" "$bundle" "$host"
  fi
}

# Gives Node what has been read of the payload, and then the rest.
run_node_on_payload() {
  if case $head in *\}) [ ${#head} -lt 3000 ] ;; *) false ;; esac; then
    # There is probably no rest, and builtins can make sure for less than a pipeline's two processes cost.
    while IFS= read -r rest; do head=$head$rest; done
    run_node <<END
$head$rest
END
  else
    { printf %s "$head" && exec cat; } 2>/dev/null | run_node
  fi
}

# Warns once in each conversation. The note is made only if its name is free, so a link planted there is never followed.
warn() {
  plain_at session_id "$head" || value=unknown
  case $value in *[!A-Za-z0-9_-]*) value=unknown ;; esac
  note=${TMPDIR:-/tmp}/session-guard-warned-$value
  [ -e "$note" ] && return
  (set -C && true >"$note") 2>/dev/null
  echo "{\"systemMessage\":\"session-guard $1, so agents are not being guarded here. See: session-guard doctor\"}"
}

# One read, of at most a page: the shell's string handling is slow, and only Node needs the rest.
head=$(dd bs=4000 count=1 2>/dev/null)
launched_in=$PWD kind='' call=''

if [ -z "$SESSION_GUARD_PROBE" ] && can_skip 2>/dev/null; then
  ! needs_json || echo '{}'
  # Read the rest of a long payload, or the host would write into a closed pipe.
  case $head in *\}) [ ${#head} -lt 1000 ] && exit 0 ;; esac
  exec cat >/dev/null
fi

IFS=' '
if ! locate 2>/dev/null; then
  cat >/dev/null
  warn 'is not installed on this machine'
elif ! run_node_on_payload; then
  warn 'failed to run'
fi
exit 0
