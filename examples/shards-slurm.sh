#!/usr/bin/env bash
# Submits one table as a Slurm job array, and a job that merges it once every shard has succeeded.
#
# Usage: shards-slurm.sh OUTPUT.csv SHARDS COLUMNS RANGES...
#   e.g. shards-slurm.sh odds.csv 64 a,b,n,alice -n 3..1000
#
# chipgame must be on the PATH, and the output's folder shared between the nodes. Set the partition
# and time with SBATCH_PARTITION and SBATCH_TIMELIMIT. Simulated columns need a --seed.
set -euo pipefail
output=$(realpath "$1") shards=$2 columns=$3
shift 3

parts=$(mktemp -d "$output.parts.XXXXXX")
merge=$(realpath "$(dirname "$0")/shards-merge.sh")

array=$(sbatch --parsable --job-name chipgame --array "1-$shards" --output "$parts/%a.log" \
    /dev/stdin "$parts" "$shards" "$@" --columns "index,$columns" <<'JOB'
#!/bin/sh
parts=$1 shards=$2
shift 2
exec chipgame table "$@" --threads "${SLURM_CPUS_PER_TASK:-1}" \
    --shard "$SLURM_ARRAY_TASK_ID/$shards" -o "$parts/$SLURM_ARRAY_TASK_ID.csv"
JOB
)

sbatch --job-name chipgame-merge --dependency "afterok:${array%%;*}" --kill-on-invalid-dep yes \
    --output "$parts/merge.log" /dev/stdin "$merge" "$parts" "$output" <<'JOB'
#!/bin/sh
"$1" "$2"/*.csv > "$3"
JOB
