#!/usr/bin/env bash
#SBATCH --job-name=difftest-shard
#SBATCH --time=2:00:00
#SBATCH --cpus-per-task=2
#SBATCH --mem-per-cpu=4G
# One task of the array that `submit` starts.
set -euo pipefail
difftest=$1 night=$2 shards=$3 shard=$SLURM_ARRAY_TASK_ID

# Status 1 means findings. Whether any is new is for the merge to say.
"$difftest" --shard "$shard/$shards" --jobs "${SLURM_CPUS_PER_TASK:-1}" \
  --out "$night/shard-$shard" "${@:4}" || (($? == 1))
