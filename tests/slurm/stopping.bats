#!/usr/bin/env bats
# Launches that are cut on several nodes.

load ../support/slurm

@test "ranks that buffer their steps and ignore the signal are cut, and the job goes on" {
    cat >steps.c <<'C'
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
int main(void) {
    int rank;
    MPI_Init(NULL, NULL);
    signal(SIGTERM, SIG_IGN);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; rank == 0 && i < 5; i++)
        printf("took %d\n", i);
    for (;;)
        pause();
}
C
    mpicc steps.c -o endless-steps
    cat >steps.ini <<'INI'
[steps]
workload = command
command  = sh -c './endless-steps; echo finished'
parallel = mpi
nodes    = 1, 2
ranks_per_node = 2
extract.seconds = took (\S+)
extract.ranks   = ran on (\d+)
reduce.seconds  = each
stop_after = 3
timeout    = 60
INI
    for launcher in srun mpirun; do
        run -0 in_cluster shoal submit steps.ini --wait -o $launcher slurm.launcher=$launcher \
            rounds=2 bind=none oversubscribe=yes
        assert_equal "$(cells $launcher/timings.csv seconds status=ok | xargs)" '1 2 3 1 2 3 1 2 3 1 2 3'
        assert_contains "$(<$launcher/report.md)" '4 launches were cut after 3 timed steps'
        assert_contains "$(<$launcher/report.md)" "| $launcher"
        run ! pgrep -x endless-steps
    done
}
