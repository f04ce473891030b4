#!/usr/bin/env bats
# Follows the manual's pages that send work to SLURM.

load ../support/slurm
load ../support/manual

jobs_end() {
    wait_until 180 queue_is_empty
}

@test "each page's commands print what it shows, and their jobs finish" {
    # Keeps each sweep short, and lets workers share the few CPUs that the test cluster really has.
    in_front shoal <<'END'
case $1 in run | plan | submit) set -- "$@" rounds=1 repeat=1 warmup=0 steps=2 oversubscribe=yes ;; esac
real "$@"
END
    WHERE=in_cluster SETTLE=jobs_end PAGE='' follow_all cluster
    local folder
    for folder in slurm/results/{strong,allocation}; do
        assert_equal "$(cells "$folder/summary.csv" status | xargs)" 'ok ok'
        assert_equal "$(cells "$folder/summary.csv" nodes cores=8)" 2
        [[ -s $folder/report.html ]]
    done
}

@test "the sweeps that the manual shows are valid" {
    local file
    awk '/^```/ { file = !/^```ini/ ? "" : named ? "machines" : ++count ".ini"; named = 0; next }
        /as `machines.ini`:/ { named = 1 } file { print >file }' "$ROOT/README.md" "$ROOT"/docs/*.md
    for file in *.ini; do
        run -0 in_cluster env PATH=/none SHOAL_MACHINES=machines "$BIN/shoal" plan --slurm "$file" \
            slurm.max_nodes=1 slurm.cores_per_node=64 slurm.gpus_per_node=8
        assert_output '; 0 dropped'
    done
}
