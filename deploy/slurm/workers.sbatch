#!/usr/bin/env bash
# Each task of the array is one worker for every stage, which ends when the work has run out:
#   tds submit corpus/ -m my.model
#   sbatch deploy/slurm/workers.sbatch
# The environment, with TDS_REDIS_URL and the PATH to tds, is passed on by sbatch. For GPU tasks:
#   sbatch --gres=gpu:1 deploy/slurm/workers.sbatch --device cuda
#SBATCH --job-name=tds
#SBATCH --array=1-32
#SBATCH --cpus-per-task=1
#SBATCH --mem=4G
#SBATCH --time=04:00:00
#SBATCH --signal=B:USR1@60
#SBATCH --requeue
#SBATCH --output=tds-%A-%a.log
#SBATCH --open-mode=append
set -euo pipefail
: "${TDS_REDIS_URL:?export TDS_REDIS_URL first}"
tds worker all --exit-when-idle "${TDS_IDLE_SECONDS:-120}" --log-format json "$@" &
worker=$!
# --requeue covers preemption and a node's failure. At the time limit a task must requeue itself.
# For one task of an array, the job's own id is that of the whole array.
task=${SLURM_ARRAY_TASK_ID:+${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID}
trap 'kill -TERM $worker; wait $worker || true; scontrol requeue "${task:-$SLURM_JOB_ID}"; exit' USR1
trap 'kill -TERM $worker; wait $worker; exit' TERM
wait $worker
