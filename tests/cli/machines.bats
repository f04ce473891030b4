#!/usr/bin/env bats
# machines.ini and the key `machine`. No scheduler is asked here.

load ../support/common
load ../support/sweep

write_study() {
    cat >machines.ini <<'INI'
env.SITE = ours

[old]
param.peak = 10
param.arch = avx2
timeout    = 1m

[New]
param.peak = 40 ; GB/s
param.arch = avx512
env.OWN    = 1
timeout    = 2m
INI
    cat >study.ini <<'INI'
[study]
workload = command
machine  = old, new
build    = sh -c 'echo {arch} >{build_dir}/arch'
command  = sh -c 'echo $SITE $(cat {build_dir}/arch) >>launched; echo rate 8'
rounds   = 1
extract.rate = rate (\d+)
derive.share = rate / peak
INI
}

@test "each machine gives its keys and gets its build, and the report a column" {
    write_study
    run shoal plan study.ini
    assert_output "machine  New, from $PWD/machines.ini"
    shoal run study.ini
    assert_equal "$(sorted launched)" 'ours avx2 ours avx512'
    assert_equal "$(cells results/study/timings.csv machine,share | sort | xargs)" 'New:0.2 old:0.8'
    grep -Eq '^\| item +\| old +\| New +\|' results/study/report.md
    grep -qx '; param.arch = avx512' results/study/sweeps/*.ini
}

@test "a machine's figure that only formulas use is corrected without a launch" {
    write_study
    shoal run study.ini --no-report
    sed -i 's/peak = 10/peak = 16/' machines.ini
    shoal run study.ini --no-report
    assert_equal "$(wc -l <launched)" 2
    assert_equal "$(cells results/study/timings.csv share machine=old)" 0.5
}

@test "the sweep's keys outrank a machine's, and a machine can be zipped" {
    write_study
    shoal run study.ini --no-report env.SITE=a,b zip=machine,env.SITE param.peak=8
    assert_equal "$(sorted launched)" 'a avx2 b avx512'
    assert_equal "$(column_of results/study/timings.csv share)" '1 1'
}

@test "machines must agree on the answer, and on their inputs" {
    write_study
    run shoal run study.ini --no-report 'command=cat {build_dir}/arch' 'extract.checksum=(\S+)'
    assert_status 1
    assert_output checksum
    echo 1 >data
    shoal run study.ini --no-report -o other machine=old watch=data
    echo 2 >data
    refuses 'data has changed' shoal run study.ini --no-report -o other machine=new watch=data
}

@test "the first file that names a machine wins, and so does the first default" {
    mkdir -p site home/shoal
    printf '%s\n' '[a]' 'param.from = site' 'default = yes' >site/machines.ini
    printf '%s\n' '[a]' 'param.from = home' '[b]' 'param.from = home' 'default = yes' \
        >home/shoal/machines.ini
    export XDG_CONFIG_HOME=$PWD/home
    from() { shoal plan --csv workload=command 'command=echo {from}' "$@" | cells - machine,param.from | xargs; }
    assert_equal "$(from)" b:home
    assert_equal "$(SHOAL_MACHINES=site from)" a:site
    assert_equal "$(SHOAL_MACHINES=site/machines.ini from machine=a,b)" 'a:site b:home'
    SHOAL_MACHINES=nowhere refuses 'nowhere ... does not exist' shoal plan workload=command command=true
}

@test "a new default leaves a study that was begun without it as it is" {
    write_job
    shoal run sweep.ini --no-report
    printf '%s\n' '[cpu]' 'default = yes' 'env.A = 1' >machines.ini
    run shoal run sweep.ini --no-report
    assert_output 'was begun without a machine'
    assert_each_ran_once
    assert_equal "$(shoal plan sweep.ini --fresh --csv size=1 | cells - machine)" cpu
    run -0 shoal plan sweep.ini --fresh --csv machine=none
    refute_output machine
    shoal run sweep.ini --fresh --no-report
    sed -i /default/d machines.ini
    run -0 shoal plan sweep.ini
    assert_output '0 to run, 4 done'
}

@test "a driver works on a machine, and its formulas have the machine's figures" {
    printf '%s\n' '[here]' 'param.peak = 2' 'size = 32' 'steps = 1' >machines.ini
    shoal run workload=ocean variant=serial machine=here rounds=1 'derive.twice=size*peak' --no-report
    assert_equal "$(cells results/ocean/timings.csv machine,twice | sort -u)" here:64
}

@test "a param of the user's keeps a name that Shoal has too" {
    own 'command=echo {machine} {gpus}' param.machine=mine param.gpus=3 'extract.n=mine (\d)' \
        'require=gpus = 3'
    assert_equal "$(cells results/command/timings.csv param.machine,param.gpus,n)" mine:3:3
    printf '%s\n' '[cpu]' 'default = yes' 'energy = yes' >machines.ini
    own --fresh 'command=echo {machine} 3' param.machine=x,y 'exclude=machine = y' \
        'extract.energy=(\d)' 'derive.twice=energy * 2'
    assert_equal "$(cells results/command/timings.csv machine,param.machine,twice)" cpu:x:6
}

@test "a history goes on when its machine gets a name" {
    local night
    for night in 1 2 3 4 5 6; do
        ((night < 4)) || printf '%s\n' '[cpu]' 'default = yes' >machines.ini
        echo "took $((night < 4 ? 1 : 9))" >log
        own -o "night$night" 'command=cat log' 'extract.seconds=took (\d)'
    done
    run -1 shoal history night?
    assert_output '1 point over 6 runs'
}

@test "logs of a machine with GPUs have a rank for each" {
    printf '%s\n' '[cpu]' '[gpu]' 'gpus = max' 'slurm.gpus_per_node = 2' >machines.ini
    printf '%s\n' 'workload = command' 'extract.seconds = (\d)' >old.ini
    echo 3 | tee {cpu,gpu}-{1,2}.out
    shoal import old.ini '{machine}-{nodes}.out' --no-report
    assert_equal "$(cells results/old/timings.csv machine,nodes,ranks | sort | xargs)" \
        'cpu:1:1 cpu:2:2 gpu:1:2 gpu:2:4'
}

@test "run refuses machines of different partitions, which it would measure on one" {
    printf '%s\n' '[a]' 'slurm.partition = one' '[b]' 'slurm.partition = two' >machines.ini
    refuses 'a and b differ ... partition' shoal run workload=command command=true machine=a,b
    [[ ! -e results ]]
}

@test "mistakes in machines.ini and in placeholders of [slurm] are named with their place" {
    local sweep=(shoal plan workload=command command=true machine=a100)
    refuses 'unknown machine "a100"' "${sweep[@]}"
    printf '%s\n' '[a100]' 'partition = gpu' >machines.ini
    refuses 'machines.ini:2 ... slurm.partition' "${sweep[@]}"
    printf '%s\n' '[a100]' 'moduls = cuda' >machines.ini
    refuses 'machines.ini:2 ... moduls ... modules' "${sweep[@]}"
    printf '%s\n' '[a100]' 'slurm.acount = x' >machines.ini
    refuses 'machines.ini:2 ... acount ... account' "${sweep[@]}"
    printf '%s\n' '[a100]' 'default = yes' '[b]' 'default = yes' >machines.ini
    refuses 'machines.ini:4 ... a100 ... default' "${sweep[@]}"
    printf '%s\n' 'default = a100' '[a100]' >machines.ini
    refuses 'machines.ini:1 ... default = yes' "${sweep[@]}"
    echo '[a100]' >machines.ini
    refuses 'placeholder in [slurm]' "${sweep[@]}" gpus=1,2 'slurm.options=--gres=gpu:{gpus}'
    refuses 'placeholder in [slurm]' "${sweep[@]}" param.p=a,b 'slurm.partition={p}'
    refuses '--gpus-per-task ... gpus' "${sweep[@]}" gpus=1 slurm.options=--gpus-per-task=1
}
