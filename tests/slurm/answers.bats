#!/usr/bin/env bats
# SLURM's commands behind stand-ins that exit with 0 and say something else than was asked.
# shellcheck disable=SC2016 # the dollars are for the stand-ins

load ../support/slurm

held=(workload=command command=true rounds=1 slurm.options=--hold --no-report)

teardown() {
    rm -rf bin
    reset_cluster
}

jobs_queued() {
    rm -rf bin
    in_cluster squeue -h | wc -l
}

@test "stand-in: an empty, foreign or cut answer of squeue is no empty queue" {
    in_cluster shoal submit "${held[@]}"
    local answer
    for answer in : 'echo Down for maintenance' 'real "$@" | head -c -12'; do
        in_front squeue <<<"$answer"
        run -3 in_cluster shoal submit "${held[@]}"
        assert_output 'squeue gave no clear answer'
        run -3 in_cluster shoal cancel results/command
    done
    in_front squeue <<<'echo 12 days left; real "$@"; echo 300 hours left'
    run -0 in_cluster shoal submit "${held[@]}"
    assert_output '0 done, 1 queued'
    assert_equal "$(jobs_queued)" 1
}

@test "stand-in: no plan rests on an empty or cut answer of scontrol" {
    local kind answer
    for kind in partition node config; do
        for answer in : 'real "$@" | head -c 90'; do
            in_front scontrol <<<"case \"\$*\" in *'show $kind'*) $answer ;; *) real \"\$@\" ;; esac"
            run -3 in_cluster shoal plan --slurm workload=ocean
            assert_output "scontrol show $kind gave no clear answer"
        done
    done
}

@test "stand-in: the queue settles whether sbatch took a job, and under which id" {
    local answer n=0
    for answer in 'real "$@" >/dev/null' 'real "$@"; echo 300' 'real "$@"; echo timed out >&2; exit 1'; do
        in_front sbatch <<<"$answer"
        run -0 in_cluster shoal submit "${held[@]}" -o $((++n))
        assert_output "Submitted job $(in_cluster squeue -h -o %i | sort -n | tail -1):"
    done
    in_front sbatch <<<'echo Please try later'
    run -3 in_cluster shoal submit "${held[@]}"
    assert_output 'sbatch gave no clear answer: it printed "Please try later"'
    assert_equal "$(jobs_queued)" 3
}

@test "stand-in: a job that scancel leaves is not called cancelled" {
    in_cluster shoal submit "${held[@]}"
    in_front scancel <<<'echo "scancel: error: Access/permission denied" >&2'
    run -3 in_cluster shoal cancel results/command
    assert_output 'is still PENDING after scancel'
}
