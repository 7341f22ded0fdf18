#!/usr/bin/env bash
# Runs one table in shards with GNU parallel, and prints the merged CSV.
#
# Usage: shards-parallel.sh SHARDS COLUMNS RANGES...
#   e.g. shards-parallel.sh 8 a,b,n,alice -n 3..200 > odds.csv
#
# To use other machines, set PARALLEL='--sshlogin host1,host2'. Simulated columns need a --seed.
set -euo pipefail
shards=$1 columns=$2
shift 2

parts=$(mktemp -d)
trap 'rm -rf "$parts"' EXIT
seq "$shards" | parallel --quote --halt now,fail=1 --results "$parts/{}.csv.part" \
    chipgame table "$@" --columns "index,$columns" --format csv --threads 1 \
    --shard "{}/$shards" > /dev/null
"$(dirname "$0")/shards-merge.sh" "$parts"/*.csv.part
