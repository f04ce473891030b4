# What tests add to environment.bash: more ranks than cores, a quick start, and no outside settings.

# shellcheck source=environment.bash
. "$(dirname "${BASH_SOURCE[0]}")/environment.bash"

# Open MPI 4 reads the first name, 5 the second.
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=^openib,ofi,uct OMPI_MCA_mpi_yield_when_idle=1
export G_SLICE=always-malloc LANG=C.UTF-8

# Tests must not reach the job or the make that they are run from, nor depend on its locale.
unset "${!PBS_@}" "${!FLUX_@}" SGE_JOB_SPOOL_DIR PE_HOSTFILE
unset "${!SLURM_@}" "${!SBATCH_@}" "${!OMP_@}" "${!LC_@}" MAKEFLAGS MAKELEVEL MFLAGS ONLY NO_COLOR
unset SHOAL_MACHINES
export XDG_CONFIG_HOME=${BATS_RUN_TMPDIR:-$ROOT/build}/config # without the tester's machines.ini
