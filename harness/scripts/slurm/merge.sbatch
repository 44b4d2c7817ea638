#!/usr/bin/env bash
#SBATCH --job-name=difftest-merge
#SBATCH --time=0:30:00
#SBATCH --mem=4G
# The job that `submit` starts after the shards. Its report becomes the next run's baseline.
set -euo pipefail
difftest=$1 night=$2 shards=$3
latest=$(dirname "$night")/latest

arguments=()
for ((shard = 1; shard <= shards; shard++)); do
  arguments+=("$night/shard-$shard")
done
[[ ! -e $latest ]] || arguments+=(--baseline "$(realpath "$latest")/results.json")

"$difftest" merge "${arguments[@]}" --out "$night/report" && status=0 || status=$?
((status > 1)) || ln -sfn "$(basename "$night")/report" "$latest"
exit "$status"
