#!/usr/bin/env bats
# One study on several partitions, one of which has pretend GPUs.

load ../support/slurm
load ../support/sweep

setup_file() {
    start_gpu_cluster 'PartitionName=cpu Nodes=n1 MaxTime=30'
}

write_study() {
    cat >machines.ini <<'INI'
slurm.options = --comment={machine}-{peak}

[a100]
slurm.partition = gpu
slurm.build = job
param.peak  = 1400
gpus        = 1, 2

[cpu]
slurm.partition = cpu
param.peak  = 200
default     = yes
INI
    cat >study.ini <<'INI'
[study]
workload = command
machine  = a100, cpu
build    = sh -c 'echo $(hostname) ${CUDA_VISIBLE_DEVICES-none} >{build_dir}/built'
command  = sh -c 'echo {machine} $SLURM_JOB_PARTITION $(cat {build_dir}/built) >>launched'
rounds   = 1
INI
}

flags_of() {
    sed -nE 's/^#SBATCH --((partition|gpus|gres|exclusive|comment|mem-per).*)/\1/p' "$1" | xargs
}

@test "a study goes to both partitions, is built for each, and has one report" {
    write_study
    run in_cluster shoal submit study.ini --wait
    assert_status 0
    assert_output GPU-hours
    assert_equal "$(sed 's/n[23]/node/' launched | sort | xargs)" \
        'a100 gpu node none a100 gpu node none cpu cpu login none'
    assert_equal "$(cells results/study/timings.csv machine,partition,gpus | sort | xargs)" \
        'a100:gpu:1 a100:gpu:2 cpu:cpu:'
    cd results/study
    assert_equal "$(flags_of jobs/001-build.sbatch)" 'partition=gpu comment=a100-1400'
    assert_equal "$(flags_of jobs/001-1.sbatch)" \
        'partition=gpu exclusive gpus-per-node=2 comment=a100-1400'
    assert_equal "$(flags_of jobs/002-report.sbatch)" 'partition=cpu comment=cpu-200'
    grep -Eq '^\| partition +\| gpu +\| cpu +\|' report.md
    cd ../..
    sed -i 's/partition = cpu/partition = main/' machines.ini
    run in_cluster shoal submit study.ini rounds=2
    assert_status 2
    assert_output 'partition has changed'
}

@test "run in a job measures only the machine that the job is on" {
    write_study
    sed -i '/^gpus/d' machines.ini
    in_cluster sbatch --wait -p gpu -o log --wrap 'shoal run study.ini --no-report'
    assert_equal "$(cells results/study/timings.csv machine,partition)" a100:gpu
    assert_contains "$(<log)" 'does not run on machine cpu here'
    sed -i '/^machine/d; s/{machine}//' study.ini
    in_cluster sbatch --wait -p gpu -o log --wrap 'shoal run study.ini --no-report -o plain'
    [[ $(head -n 1 plain/timings.csv) != *machine* ]]
}

@test "GPUs are planned from the nodes that have them, and asked for only where they are used" {
    local sweep=(in_cluster shoal submit --dry-run workload=command command=true parallel=mpi)
    run "${sweep[@]}" gpus=1,max slurm.exclusive=no
    assert_equal "$(flags_of results/command/jobs/001-1.sbatch)" 'partition=main gpus-per-node=1'
    assert_equal "$(flags_of results/command/jobs/001-2.sbatch)" 'partition=main gpus-per-node=2'
    grep -qx '#SBATCH --nodes=2' results/command/jobs/001-2.sbatch
    run "${sweep[@]}" 'slurm.options=--gres gpu:a100:1 --mem-per-gpu=1G --comment=x'
    assert_equal "$(flags_of results/command/jobs/002-1.sbatch)" \
        'partition=main exclusive gres gpu:a100:1 mem-per-gpu=1G comment=x'
    assert_equal "$(flags_of results/command/jobs/002-report.sbatch)" 'partition=main comment=x'
    run "${sweep[@]}" gpus=1 slurm.partition=cpu
    assert_status 2
    assert_output 'it needs a GPU, and the partition has none'
}

# The points of `plan --slurm --csv` for nodes of 8 cores and 4 GPUs, with SLURM out of sight.
planned() {
    printf '%s\n' '[slurm]' max_nodes=2 cores_per_node=8 gpus_per_node=4 '[gpu]' \
        workload=command command=true parallel=mpi >gpu.ini
    in_cluster env PATH="$BIN" "$BIN/shoal" plan gpu.ini --slurm --csv "${@:2}" 2>notices | cells - "$1" | xargs
}

@test "modules and options add up" {
    printf '%s\n' 'modules = site' 'slurm.options = --mail-type=END' '[a]' 'modules = cuda ; new' \
        'slurm.options = --gres=gpu:a100:2' >machines.ini
    local sweep=(workload=command command=true machine=a slurm.max_nodes=1 slurm.cores_per_node=2)
    assert_equal "$(shoal plan --csv "${sweep[@]}" modules=own | cells - modules)" site,cuda,own
    in_cluster env PATH="$BIN" "$BIN/shoal" submit --dry-run "${sweep[@]}" slurm.options=--nice=5
    assert_equal "$(grep -E -e '--(mail|gres|nice)' results/command/jobs/001-1.sbatch | xargs)" \
        '#SBATCH --mail-type=END #SBATCH --gres=gpu:a100:2 #SBATCH --nice=5'
}

@test "GPUs settle the ranks and the nodes" {
    assert_equal "$(planned gpus,ranks,nodes gpus=1,4,5,max)" '1:1:1 4:4:1 5:5:2 8:8:2'
    assert_equal "$(planned gpus,ranks,nodes gpus=max nodes=1,2)" '4:4:1 8:8:2'
    assert_equal "$(planned gpus,ranks,nodes gpus=max cores=2,8,16)" '2:2:1 8:8:2 8:16:2'
    assert_equal "$(planned gpus,cores gpus=max parallel=openmp cores=2 ranks_per_gpu=1,2)" 4:2
    assert_equal "$(planned gpus,ranks,nodes gpus=2 ranks=2,3,6)" '2:2:1 2:6:1'
    assert_contains "$(<notices)" '3 ranks are not 1 for each of 2 GPUs'
    assert_equal "$(planned gpus,ranks,nodes gpus=2,4,5 ranks_per_gpu=4)" '2:8:1 4:16:2'
    assert_equal "$(planned gpus,threads,nodes gpus=4 parallel=hybrid threads=2,4)" '4:2:1 4:4:2'
    assert_equal "$(planned gpus,ranks gpus=4,5 parallel=serial)" '4:1'
    assert_contains "$(<notices)" 'needs 5 GPUs on one node'
}
