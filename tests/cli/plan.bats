#!/usr/bin/env bats
# shoal plan, list and init: the sweep language from file to points, and its bad input.

load ../support/common

# Two sockets of six cores with two threads each, wherever the tests run.
export HWLOC_SYNTHETIC='pack:2 core:6 pu:2'

# planned COLUMN,COLUMN ARGUMENTS...: those columns of each point, in order, on one line.
planned() {
    shoal plan --csv "${@:2}" 2>/dev/null | cells - "$1" | paste -sd ' '
}

# refused PARTS <INI
refused() {
    cat >bad.ini
    refuses "$1" shoal run bad.ini
    [[ ! -e results ]]
}

@test "cores become ranks and threads, and serial runs once" {
    assert_equal "$(planned variant,ranks,threads workload=ocean variant=serial,openmp,mpi,hybrid cores=1,max)" \
        'serial:1:1 openmp:1:1 openmp:1:12 mpi:1:1 mpi:12:1 hybrid:6:2'
    assert_equal "$(planned smt,cores workload=ocean variant=openmp 'cores=8..max x2' smt=no,yes)" \
        'no:8 no:12 yes:8 yes:16 yes:24'
}

@test "weak scaling takes size as one core's share" {
    assert_equal "$(planned size,width,height workload=ocean variant=mpi size=64 cores=1,4 scaling=weak)" \
        '64:64:64 64:64:256'
}

@test "defaults, includes, sections and the command line each outrank the one before" {
    mkdir site
    printf 'steps = 1\nseed = 1\nsize = 10\n[slurm]\npartition = p\n' >site/base.ini
    cat >s.ini <<'INI'
seed = 2
include = site/base.ini
workload = ocean
stencil = bytes   ; which queue does not know
[a]
size = 30
[b.c]
workload = queue
INI
    assert_equal "$(planned experiment,size,steps,seed,stencil s.ini)" 'a:30:1:2:bytes b.c:10:1:2:'
    assert_equal "$(planned size,steps s.ini b.c.size=6 size=5 A.steps=9)" '5:9 6:1'
    assert_equal "$(planned experiment s.ini --only B.C)" b.c
    assert_equal "$(planned stencil s.ini stencil= --only a)" bits
}

@test "zip pairs, exclude drops, and each drop has its reason" {
    assert_equal "$(planned size,steps,seed workload=ocean size=8,16 seed=1,2 steps=3,4 zip=steps,size)" \
        '8:3:1 8:3:2 16:4:1 16:4:2'
    local sweep=(workload=ocean variant=mpi 'size=4,64,1e7' 'cores=2,8,13' 'exclude=size = 64 and cores > 2')
    assert_equal "$(planned size,cores "${sweep[@]}")" '4:2 64:2'
    run -0 shoal plan "${sweep[@]}"
    assert_line 'size=64 cores=8: ... excluded'
    assert_line 'size=4 cores=13: ... 13 cores ... 12'
    assert_line 'size=10000000 cores=2: ... memory'
    assert_line 'size=4 cores=8: ... rows'
    assert_output '7 dropped'
    [[ ! -e results ]]
}

@test "a file in UTF-16, in odd case, in a non-ASCII folder, gives the plan of a clean one" {
    mkdir prøve
    {
        printf '[DEFAULTS]\r\n  Workload: "Ocean"  # fish\r\n[größe]\r\n\tVARIANT = Serial, MPI,\r\n'
        printf '; %020000d\r\nsize = 8, %s16' 0 "$(printf '8, %.0s' {1..3000})"
    } | iconv -t UTF-16 >prøve/ü.ini
    local locale
    for locale in C C.UTF-8 de_DE.UTF-8; do
        assert_equal "$(LC_ALL=$locale planned experiment,variant,size,fish prøve/ü.ini 2>/dev/null)" \
            'größe:serial:8:0.5 größe:serial:16:0.5 größe:mpi:8:0.5 größe:mpi:16:0.5'
    done
}

@test "bad input names file, line, cause and the nearest name, and nothing is run or made" {
    local head=$'[a]\nworkload = ocean\n'
    refused 'bad.ini:3: ... key "thread" ... ocean ... "threads"' <<<"${head}thread = 2"
    refused 'bad.ini:3: ... variant "opemp" ... "openmp"' <<<"${head}variant = opemp"
    refused 'bad.ini:2: ... workload "ocaen" ... "ocean"' <<<$'[a]\nworkload = ocaen'
    refused 'bad.ini:3: ... fish_lifespan ... 1 to 31 ... "32"' <<<"${head}fish_lifespan = 32"
    refused 'bad.ini:3: ... no point ... a: size=10000000 ... memory' <<<"${head}size = 1e7"
    refused 'bad.ini:1: ... key "stesp"' <<<$'stesp = 2\n'"$head"
    refused 'bad.ini:1: ... no workload' <<<$'[a]\nsize = 3'
    refused 'bad.ini:3: ... partition ... [slurm]' <<<"${head}partition = x"
    refused 'bad.ini:4: ... key "partiton" ... [slurm]' <<<"${head}[slurm]"$'\npartiton = x'
    refused 'bad.ini:4: ... options ... --nodes' <<<"${head}[slurm]"$'\noptions = --nodes=2'
    refused 'bad.ini:3: ... key "sise" ... condition' <<<"${head}exclude = sise > 3"
    refused 'bad.ini:3: ... variant "seriel"' <<<"${head}baseline = variant = seriel"
    refused 'bad.ini:5: ... zip ... length' <<<"${head}"$'size = 8, 9\nsteps = 1\nzip = size, steps'
    refused 'bad.ini:1: ... bad.ini ... itself' <<<'include = bad.ini'
    refused 'bad.ini:1: none.ini: No such file' <<<'include = none.ini'
    refused 'bad.ini:2: ... {szie}' <<<$'workload = command\ncommand = x {szie}\nsize = 1'
    refused 'bad.ini:3: ... extract.a ... regex' <<<$'workload = command\ncommand = x\nextract.a = ('
    refuses 'command line: ... key "sise" ... ocean ... "size"' shoal run workload=ocean sise=3
    refuses 'folder /proc/none' shoal run workload=ocean -o /proc/none
}

@test "past a limit the refusal needs little memory" {
    limit_memory 200000
    refused 'bad.ini:2: ... "3..1e18" ... 100000 points' <<<$'workload = ocean\nsize = 3..1e18'
    refused 'bad.ini:4: ... param.2 ... 100000 points' \
        < <(printf 'workload = command\ncommand = x\n' && printf 'param.%s = 1..65536\n' {1..200})
    refused 'limit ... 100000 points' < <(echo 'workload = ocean' && printf '[%s]\nsize = 3..60000\n' a b)
    refused 'limit ... 1.00 MiB' < <(head -c 1048577 /dev/zero | tr '\0' '\n')
    run -2 shoal plan /dev/zero
}

@test "plan --slurm works away from the cluster, and shows the most that it can cost" {
    local plan=(env PATH=/none "$BIN/shoal" plan --slurm workload=ocean 'variant=serial,mpi' 'cores=1..max x2'
        slurm.max_nodes=4 slurm.cores_per_node=24 slurm.time=30m)
    assert_equal "$("${plan[@]}" --csv | cells - variant,nodes cores=96)" mpi:4
    run -0 "${plan[@]}"
    assert_line '4 jobs ... report ... 120.2 core-hours'
}

@test "every shipped sweep plans, and init copies one without overwriting" {
    local file
    for file in "$ROOT"/configs/*.ini; do shoal plan "$file" >/dev/null; done
    run -0 shoal init mine
    cmp mine.ini "$ROOT/configs/ocean-strong.ini"
    run -0 shoal init queue
    cmp queue.ini "$ROOT/configs/queue.ini"
    run -2 shoal init mine --from queue
    cmp mine.ini "$ROOT/configs/ocean-strong.ini"
}

@test "list names every variant file, and every command has help" {
    run -0 shoal list
    local file command
    for file in "$ROOT"/kernels/*/*.c; do assert_output "  $(basename "$file" .c) "; done
    for command in run plan submit status cancel report compare list doctor init ocean; do
        run -0 shoal "$command" --help
        assert_output "shoal $command"
    done
    refuses 'statsu ... "status"' shoal statsu
}
