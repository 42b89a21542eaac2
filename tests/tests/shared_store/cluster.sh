#!/bin/sh
# A throwaway PostgreSQL cluster on loopback.
#   cluster.sh FOLDER create     makes and starts it, and prints its address
#   cluster.sh FOLDER ARG...     runs pg_ctl on it
set -eu
folder=$1
shift
cd "$folder"
PATH=$(find /usr/lib/postgresql -mindepth 2 -maxdepth 2 -name bin 2>/dev/null | sort -V | tail -n 1):$PATH

# The server refuses to run as root.
as_owner() {
  if [ "$(id -u)" = 0 ]; then setpriv --reuid postgres --regid postgres --clear-groups "$@"; else "$@"; fi
}

control() {
  as_owner pg_ctl --silent --wait --pgdata data --log log "$@" </dev/null >&2
}

[ "$(id -u)" != 0 ] || chown -R postgres: .
if [ "$1" != create ]; then
  control "$@"
  exit
fi

# The collation is not bytewise, as on most real servers.
as_owner initdb --no-sync --username postgres --auth-local trust --auth-host scram-sha-256 \
  --encoding UTF8 --locale C --locale-provider icu --icu-locale en-US data >/dev/null
printf "listen_addresses = '127.0.0.1'\nunix_socket_directories = '%s'\n" "$folder" >>data/postgresql.conf
for port in $(shuf -i 20000-29999 -n 5); do
  echo "port = $port" >>data/postgresql.conf
  if control start; then break; fi
done
psql --no-psqlrc --quiet --host "$folder" --port "$port" --username postgres \
  --command "CREATE ROLE loopx LOGIN PASSWORD 'open/sesame'" --command "CREATE DATABASE loopx OWNER loopx"
echo "postgres://loopx:open%2Fsesame@127.0.0.1:$port/loopx"
