# Approves one SELECT on the database, opened read-only, and blocks every other command.
if jq -e '.tool_input.command | test("\\Asqlite3 -safe -readonly sales\\.db \"(?i:select) [^\"$`;\\\\]*\"\\z")' >/dev/null; then
  echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow"}}'
else
  echo 'Only this form runs: sqlite3 -safe -readonly sales.db "SELECT ..."' >&2
  exit 2
fi
