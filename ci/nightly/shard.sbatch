#!/usr/bin/env bash
# One task of the array that `slurm` submits: shard.sbatch PROGRAM SHARDS OUTPUT RUN-ARGUMENT...
#SBATCH --job-name=shaderproof
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

# With `exec`, Slurm's SIGTERM reaches the runner. With --resume, a task that is requeued goes on where it was.
exec "$1" run --shard "$SLURM_ARRAY_TASK_ID/$2" --output "$3/shards/$SLURM_ARRAY_TASK_ID" --resume "${@:4}"
