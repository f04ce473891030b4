#!/usr/bin/env bats
# Runs the commands that the README and the first study show.

load ../support/slurm

# blocks LANGUAGE FILE: the lines of its code blocks.
blocks() {
    sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`/!p}" "$ROOT/$2"
}

# A checkout's view, with a `shoal` in front of the real one that keeps each sweep short, and lets
# workers share the few CPUs that the test cluster really has.
lay_out() {
    mkdir -p build/bin
    ln -s "$ROOT/jobs" "$ROOT/configs" .
    cat >build/bin/shoal <<SHORT
#!/bin/sh
case \$1 in run | plan | submit) set -- "\$@" rounds=1 repeat=1 warmup=0 steps=2 oversubscribe=yes ;; esac
exec "$BIN/shoal" "\$@"
SHORT
    chmod +x build/bin/shoal
    PATH=$PWD/build/bin:$PATH
}

@test "the README" {
    lay_out
    blocks ini README.md >strong.ini
    # `make setup test` is what runs this test, and `make setup demo` comes down to this line.
    assert_equal "$(blocks sh README.md | grep ^make | cut -d ' ' -f 1-3 | xargs)" 'make setup demo make setup test'
    assert_contains "$(grep -A 1 ^demo: "$ROOT/Makefile")" 'bin/shoal run configs/quick.ini'
    run -0 shoal run configs/quick.ini
    assert_output 'The report is results/quick/report.html'

    blocks sh README.md | grep -v ^make >commands
    in_cluster sh -ex commands
    wait_until 180 queue_is_empty
    local folder
    for folder in here allocation campaign; do
        assert_equal "$(cells results/$folder/summary.csv status | sort -u)" ok
        [[ -s results/$folder/report.html ]]
    done
}

@test "the first study" {
    lay_out
    blocks ini docs/first-study.md >study.ini
    blocks sh docs/first-study.md >commands
    in_cluster sh -ex commands
    assert_equal "$(cells results/study/summary.csv size variant=serial | sort -n | xargs)" '512 1024 2048'
    assert_equal "$(cells results/cluster/summary.csv nodes cores=8 variant=mpi size=512 status=ok)" 2
}

@test "the first task of the cluster page prints what the page shows" {
    lay_out
    blocks shell-session docs/slurm.md >shown
    local command
    while read -r command; do
        echo "\$ $command"
        in_cluster sh -c "$command" 2>&1 </dev/null
        wait_until 60 queue_is_empty
    done < <(sed -n 's/^\$ //p' shown) >printed
    diff <(sed 's/job [0-9]*:/job:/' shown) <(sed 's/job [0-9]*:/job:/' printed)
}
