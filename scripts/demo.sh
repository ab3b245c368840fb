#!/bin/sh
# Shows the guard at work in a scratch folder, through the real executables. It builds them first if need be.
set -eu
package=$(cd "$(dirname "$0")/.." && pwd)
if [ ! -f "$package/dist/cli.cjs" ]; then
  echo 'Installing and building…' >&2
  (cd "$package" && npm ci --no-audit --no-fund && npm run build) >&2
fi

scratch=$(cd "$(mktemp -d)" && pwd -P)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/bin" "$scratch/home" "$scratch/project"
ln -s "$(command -v node)" "$scratch/bin/node"
for program in session-guard session-start session-closeout; do
  ln -s "$package/bin/$program.cjs" "$scratch/bin/$program"
done
cd "$scratch/project"

# Runs a program in an environment of its own.
isolated() {
  env -i HOME="$scratch/home" PATH="$scratch/bin:$(dirname "$(command -v git)"):/usr/bin:/bin" "$@"
}

# Shows a line that the person types, runs it, and checks its exit code.
step() {
  printf '\n$ %s\n' "$2"
  code=0
  isolated sh -c "$2" </dev/null >"$scratch/output" 2>&1 || code=$?
  sed "s|$scratch/project/||g" "$scratch/output"
  [ "$code" = "$1" ] || { echo "Expected exit code $1, got $code." >&2 && exit 1; }
}

# Sends the installed hook an event as the client $1 would, and keeps its answer.
event() {
  printf '{"session_id":"%s","cwd":"%s","hook_event_name":"%s",%s}' "$(conversation "$1")" "$PWD" "$2" "$3" |
    isolated sh .session-guard/hooks/run.sh "$1" >"$scratch/answer"
}

conversation() {
  if [ "$1" = claude ]; then echo 7be04d12; else echo 9f3c21ab; fi
}

# The variable by which a command knows which agent runs it.
marker() {
  if [ "$1" = claude ]; then echo CLAUDE_CODE_SESSION_ID; else echo CODEX_THREAD_ID; fi
}

# Prints what the hook's last answer had for the person, or its refusal.
said() {
  isolated node -e '
    const { systemMessage, hookSpecificOutput } = JSON.parse(fs.readFileSync(0, "utf8") || "{}");
    const text = hookSpecificOutput?.permissionDecisionReason ?? systemMessage;
    if (text) console.log(text);' <"$scratch/answer"
}

# Stands in for the client $1 as it runs a command, unless the hook refuses.
agent() {
  printf '\n%s$ %s\n' "$1" "$2"
  call="\"tool_name\":\"Bash\",\"tool_input\":{\"command\":\"$2\"}"
  event "$1" PreToolUse "$call"
  if ! grep -q '"deny"' "$scratch/answer"; then
    isolated env "$(marker "$1")=$(conversation "$1")" sh -c "$2"
    event "$1" PostToolUse "$call"
  fi
  said
}

echo '# Two agents and a person share a checkout. The agents are stand-ins; the hooks are real.'
printf 'retries = 1\ntimeout = 5\n' >app.conf
echo "sed -e /retries/d app.conf >new && mv new app.conf && rm notes.md" >tidy.sh
printf '[user]\nname = Demo\nemail = demo@example.invalid\n' >"$scratch/home/.gitconfig"
isolated sh -ec 'git init --quiet; session-guard init --host claude --host codex; git add --all
  git commit --quiet --message=Begin' >/dev/null 2>&1
step 0 "echo 'Ask about the timeout.' > notes.md"
event claude UserPromptSubmit '"prompt":"Raise the timeout, then tidy up"'
event codex UserPromptSubmit '"prompt":"Retry three times"'
agent claude 'sed -i -e s/5/30/ app.conf'
agent codex 'sed -i -e s/1/3/ app.conf'
agent codex 'git reset --hard'
agent claude 'sh tidy.sh'
change=$(said | sed -n 's/.*undo --change //p')
step 0 "echo 'debug = true' >> app.conf"
step 0 'session-guard changes notes.md'
step 0 "session-guard undo --change $change"
step 0 'cat notes.md app.conf'

printf '\n# Each agent commits only its own line of that file.\n'
agent codex 'git add app.conf && git commit -m Retries'
agent codex 'session-guard commit -m Retries'
step 0 'session-guard diff --agent claude'
step 0 'session-guard commit --agent claude -m Timeout'
step 0 'git diff --unified=0 app.conf'
event claude SessionEnd '"reason":"other"'
event codex SessionEnd '"reason":"other"'

printf '\n# Every agent works in one session.\n'
cat >agent.sh <<'END'
# Stands in for an agent that makes up a session folder of its own.
echo "agent: my session is $ACTIVE_SESSION_ID"
file=$(session-guard pre-write sessions/session-of-my-own/artifacts/docs/findings.md)
echo 'The token expires too early.' >"$file"
echo "agent: wrote $file"
END

step 0 'session-start fix the login bug'
step 1 'session-start something else'
step 0 'session-guard exec --agent researcher -- sh agent.sh'
step 0 'session-guard log'
step 0 'session-closeout --summary "Found the cause."'
step 0 'session-guard list'
