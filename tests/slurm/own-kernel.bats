# A kernel from `shoal init --kernel`, and what shoal-place measures, in jobs on several nodes.
# shellcheck disable=SC2016 # the backticks are Markdown's

load ../support/slurm

@test "a user's MPI variant runs on two nodes, and agrees with the serial one" {
    shoal init --kernel dot
    sed -n '/^```c$/,/^```$/ { /^```/!p }' "$ROOT/docs/own-kernel.md" >dot/variants/mpi.c
    env -u MAKEFLAGS -u CFLAGS make -s -C dot
    in_cluster shoal submit dot/dot.ini --only scaling variant=serial,mpi size=1001 cores=6 \
        oversubscribe=yes rounds=1 repeat=1 -o out
    wait_until 120 queue_is_empty
    run -0 in_cluster shoal report out
    assert_equal "$(cells out/summary.csv status | xargs)" 'ok ok'
    assert_equal "$(cells out/timings.csv nodes variant=mpi)" 2
}

@test "a command's memory and ceiling come from all of its nodes" {
    in_front likwid-bench <<'END'
cpu=$(taskset -pc $$ | sed 's/.*: //')
echo "$(hostname) $*" >>"$ASKED"
echo "Group: 0 Thread 0 Global Thread 0 running on hwthread $cpu - Vector length 1 Offset 0"
printf 'MByte/s:\t\t100\n'
END
    printf '#!/bin/sh\n[ "$SLURM_PROCID" = 0 ] || dd if=/dev/zero of=/dev/null bs=64M count=1\n' >program
    chmod +x program
    in_cluster salloc -N2 -n2 shoal run workload=command command=./program parallel=mpi ranks=2 \
        nodes=2 derive.bytes=1e6 derive.working_set=8000 ceiling=yes env.ASKED="$PWD/asked" \
        rounds=1 --no-report -o out
    (($(cells out/timings.csv peak_memory) >= 2 ** 26))
    assert_equal "$(cells out/timings.csv ceiling_bandwidth)" 200000000
    assert_equal "$(grep 'N:4000B:1$' asked | cut -d ' ' -f 1 | sort -u | xargs)" 'n1 n2'
}
