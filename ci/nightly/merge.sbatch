#!/usr/bin/env bash
# The job that follows the array that `slurm` submits: merge.sbatch PROGRAM SHARDS OUTPUT
#SBATCH --job-name=shaderproof-merge
#SBATCH --time=30
set -euo pipefail

shards=()
for number in $(seq "$2"); do
    shards+=("$3/shards/$number")
done
exec "$1" merge "${shards[@]}" --output "$3"
