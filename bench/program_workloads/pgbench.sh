#!/usr/bin/env bash
# A new server on a socket in this folder, under pgbench; prints the balances: pgbench.sh BINDIR
set -euo pipefail

# PostgreSQL refuses to run as root.
((EUID)) || exec setpriv --reuid=nobody --regid=nogroup --clear-groups bash "$0" "$@"
export PATH=$1:$PATH PGHOST=$PWD PGDATABASE=postgres
{
    initdb --no-sync --no-locale --auth=trust data
    pg_ctl start --pgdata=data --options="-F -k '$PWD' -c listen_addresses="
    trap 'pg_ctl stop --silent --pgdata=data' EXIT
    pgbench --initialize --quiet
    pgbench --client=4 --transactions=500 --random-seed=1
} >&2
psql -XAtc "SELECT count(*), sum(abalance), sum(aid::bigint * abalance) FROM pgbench_accounts"
