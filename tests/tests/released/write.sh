#!/bin/sh
# Writes what a released loopx stores, for main.rs to open.
#   write.sh LOOPX FOLDER POSTGRES_ADDRESS
set -eu
loopx=$1 out=$(realpath "$2") server=$3 here=$(dirname "$(realpath "$0")")
scratch=/tmp/loopx-release
mkdir "$scratch"
trap 'rm -rf "$scratch"' EXIT
export HOME="$scratch"

turn() {
  agent=$1 todo=$2
  shift 2
  "$loopx" turn run-once --agent-id "$agent" --todo-id "$todo" --turn-instance-id t1 --execute "$@"
}

add() {
  "$loopx" todo add "$@" | cut -d ' ' -f 2
}

# A goal with one turn settled, and three cut short: in the host, in the check, and before the spend.
story() {
  mkdir "$scratch/$1" && cd "$scratch/$1" && cp "$here/host.sh" .
  "$loopx" bootstrap --goal-id g --objective 'Ship the docs site'
  for agent in settled hosting checking owing; do "$loopx" register-agent --agent-id $agent --execute; done
  "$loopx" configure-goal --host generic-cli --host-command-json '["sh", "host.sh"]' --max-attempts 20 \
    --check 'sh host.sh check' --done-when 'test -s pages' --execute
  index=$(add 'Write the index')
  turn settled "$index"
  faq=$(add 'Write the FAQ' --validation-command 'sh host.sh check')
  add 'Link the FAQ' --resume-when "todo_done:$faq"
  add 'Publish' --required-decision-scope direction:action:publish
  add 'May we publish?' --task-class user_gate --decision-scope direction:action:publish
  DIE_IN=host turn hosting "$(add 'Write the news')" || true
  DIE_IN=check turn checking "$faq" || true
  PAUSE_WITH="env LOOPX_STORE=${LOOPX_STORE:-} $loopx" turn owing "$(add 'Write the guide')" || true
  "$loopx" resume
  rm -r .loopx/locks .loopx/logs
}

story local
"$loopx" export --output "$out/export.jsonl"
rm .loopx/loopx.sqlite-shm .loopx/.gitignore
cp -r .loopx "$out/sqlite"

export LOOPX_STORE="$server"
story shared
rm .loopx/.gitignore
cp -r .loopx "$out/checkout"
id=$(sed -n 's/.*"project_id": "\(.*\)".*/\1/p' .loopx/registry.json)
pg_dump --no-owner --inserts --schema "loopx_$id" "$server" | grep -v '^--\|^\\\|^$' > "$out/postgres.sql"
