#!/usr/bin/env bats
# Programs of another MPI than Shoal's own, and in containers.
# shellcheck disable=SC2016 # the dollars are for the stand-in

load ../support/common
load ../support/mpich

sweep=(shoal run workload=command parallel=mpi ranks=2 oversubscribe=yes --no-report -o out)

@test "one sweep compares MPIs, also behind a script and in Python, and no launch is wasted" {
    make_programs
    printf '#!%s\n%s\n' "$MPICH/bin/python" \
        'from mpi4py import MPI; print(MPI.COMM_WORLD.size, file=open("worked", "a"))' >python
    chmod +x python
    local keys=('command=./script ./{variant}' 'variant=ours,mpich,python')
    run -0 "${sweep[@]}" "${keys[@]}" rounds=1
    assert_worked 6 2
    assert_equal "$(cells out/timings.csv variant,mpi_library | tr -d 0-9. | xargs)" \
        'ours:Open MPI mpich:MPICH python:MPICH'

    # The next run knows from the first which MPI lies behind the script.
    rm starts
    run -0 "${sweep[@]}" "${keys[@]}" rounds=2
    assert_equal "$(wc -l <starts)" 6
}

@test "a launcher that is named is used, and a wrong one shows at MPI_Init" {
    make_programs
    run -1 "${sweep[@]}" 'command=./script ./mpich' rounds=1 slurm.launcher=mpirun
    assert_line 'did not form one run of MPICH ... mpirun: '
    run -1 "${sweep[@]}" 'command=./script ./ours' rounds=1 "slurm.launcher=$MPICH/bin/mpiexec"
    assert_line 'separate runs of one rank each'
    [[ ! -e worked ]]
    run -0 "${sweep[@]}" command=./mpich rounds=1 "slurm.launcher=$MPICH/bin/mpiexec -l"
    assert_worked 2 2
}

@test "a driver's launches name their MPI" {
    shoal run workload=ocean variant=mpi size=16 steps=1 ranks=1 rounds=1 repeat=1 --no-report -o out
    assert_equal "$(cells out/timings.csv mpi_library)" "$(mpirun --version | sed -n '1s/.*) /Open MPI /p')"
}

# As for the real one, the trace does not see it open the image.
@test "stand-in: the recipe's image is watched like a program, however large, also behind a script" {
    mkdir bin && PATH=$PWD/bin:$PATH
    echo 'int puts(const char *); int main(void) { puts("took 1 s on 1 ranks"); }' | cc -xc - -o bin/apptainer
    printf '#!/bin/sh\napptainer -q exec --bind /tmp solver.sif solver\n' >script && chmod +x script
    echo '#!/usr/bin/env run-singularity' >solver.sif && truncate -s 20M solver.sif
    shoal init study --from apptainer
    local study=(shoal run study.ini ranks=1 rounds=1 --no-report)
    run -0 "${study[@]}"
    run -0 "${study[@]}" command=./script -o scripted
    echo more >>solver.sif
    run -2 "${study[@]}"
    assert_line 'program solver.sif has changed'
    run -2 "${study[@]}" command=./script -o scripted
    assert_line 'program solver.sif has changed'
}
