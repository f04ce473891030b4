#!/bin/sh
# Runs a sweep inside one allocation, with the arguments of `shoal run`:
#
#     sbatch -N2 sweep.sbatch SWEEP.ini [key=value ...] [-o DIR]
#
# `max` in the sweep is then all the cores or nodes of the job. If the time runs out, submit the
# same line again: it runs only what is missing. Flags to sbatch outrank the lines below.

#SBATCH --job-name=shoal
#SBATCH --nodes=1
#SBATCH --time=00:30:00
#SBATCH --exclusive
#SBATCH --open-mode=append
##SBATCH --partition=compute
##SBATCH --account=my-project

# Load the modules that Shoal was built with:
# module load gcc openmpi gnuplot

# SLURM runs a copy of this file, so Shoal is looked for from where it was submitted: $SHOAL if
# that is set, else the build in this folder, else the one on the PATH.
if [ -z "${SHOAL-}" ] && [ -x build/bin/shoal ]; then
    SHOAL=build/bin/shoal
fi
if ! command -v "${SHOAL:=shoal}" >/dev/null; then
    echo "cannot find $SHOAL: submit from where you ran make, or set SHOAL to the program" >&2
    exit 2
fi

exec "$SHOAL" run "$@"
