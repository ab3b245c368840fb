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

cat >agent.sh <<'END'
# Stands in for an agent that makes up a session folder of its own.
echo "agent: my session is $ACTIVE_SESSION_ID"
file=$(session-guard pre-write sessions/session-of-my-own/artifacts/docs/findings.md)
echo 'The token expires too early.' >"$file"
echo "agent: wrote $file"
END

# Runs a line as a script would, in an environment of its own, and checks its exit code.
step() {
  printf '\n$ %s\n' "$2"
  code=0
  env -i HOME="$scratch/home" PATH="$scratch/bin:/usr/bin:/bin" sh -c "$2" </dev/null >"$scratch/output" 2>&1 || code=$?
  sed "s|$scratch/project/||g" "$scratch/output"
  [ "$code" = "$1" ] || { echo "Expected exit code $1, got $code." >&2 && exit 1; }
}

step 0 'session-start fix the login bug'
step 1 'session-start something else'
step 0 'session-guard exec --agent researcher -- sh agent.sh'
step 0 'session-guard log'
step 0 'session-closeout --summary "Found the cause."'
step 0 'session-guard list'
