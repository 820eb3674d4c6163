#!/bin/bash
# Surveys all hosts of the job at once, and names the bad ones. Submit it from a shared folder:
#   sbatch --nodelist='gpu[01-64]' --nodes=64 --gpus-per-node=8 rack.sbatch [--expect good.json]
# The script's arguments go to `bytepath check`, whose status is the job's.
#SBATCH --job-name=bytepath
#SBATCH --output=rack-%j.log
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=15
set -euo pipefail

out=rack-$SLURM_JOB_ID
mkdir "$out"

# A host that fails or hangs must not cost the others their surveys: the check reports it. Each task
# gets its whole host, and the host's own locked-memory limit rather than the login node's.
srun --whole --cpu-bind=none --mpi=none --propagate=NONE --kill-on-bad-exit=0 --wait=0 --time=10 \
  --output="$out/%N.log" bytepath survey --out "$out/%h" ||
  echo "A survey failed; its output is in $out/HOST.log" >&2

bytepath report "$out" -o "$out/report.html" || echo "Going on without the rack's report" >&2
bytepath check "$out" --hosts "$SLURM_JOB_NODELIST" "$@"
