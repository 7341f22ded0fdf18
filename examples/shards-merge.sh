#!/usr/bin/env bash
# Merges CSV shards whose first column is `index` into the table that one run would give.
#
# Usage: shards-merge.sh PART... > merged.csv
set -euo pipefail

head -n 1 "$1" | cut -d, -f2-
tail -q -n +2 "$@" | sort -t, -k1,1n | cut -d, -f2-
