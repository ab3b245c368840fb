#!/usr/bin/env bash
# The baseline: the hook that people write by hand. It refuses a write into a session that is not active.
payload=$(cat)
file=$(jq -r '.tool_input.file_path // empty' <<<"$payload")
active=$(grep -l '"status": "active"' "$CLAUDE_PROJECT_DIR"/sessions/*/metadata.json)
case $file in
  "${active%/*}"/*) ;;
  "$CLAUDE_PROJECT_DIR"/sessions/*)
    jq -n --arg reason "Write under ${active%/*}" \
      '{hookSpecificOutput: {hookEventName: "PreToolUse", permissionDecision: "deny", permissionDecisionReason: $reason}}'
    ;;
esac
