#!/usr/bin/env bats
# Searches and pairs in submitted jobs.

load ../support/slurm

setup_file() {
    start_cluster
}

@test "submit keeps the points of one problem in one job, where they are searched and paired" {
    local keys=(workload=command 'command=echo took {t} s {size}' 'param.t=1,1.01,2,3' methods=t 'size=1,2,3'
        'extract.seconds=took (\S+) s' search=best budget=2m slurm.time=15m)
    run -0 in_cluster shoal submit "${keys[@]}" --wait
    assert_equal "$(echo results/command/jobs/*.points | wc -w)" 3
    assert_equal "$(cells results/command/summary.csv samples | sort | uniq -c | xargs)" '6 2 6 6'
    assert_equal "$(cells results/command/summary.csv caveats | grep -c outrun)" 6
    run -0 shoal compare results/command --old 't = 1' --new 't = 1.01'
    assert_output '3 are paired'
    run -0 in_cluster shoal submit "${keys[@]}"
    assert_output 'Nothing to submit'
}
