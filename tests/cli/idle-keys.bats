#!/usr/bin/env bats
# A key that is set either acts, or is named with the reason why it does not.
# shellcheck disable=SC2016 # dollars in single quotes are for the programs under test

load ../support/common
load ../support/sweep

# is_idle KEY REASON key=value...: planning a command says so, once.
is_idle() {
    run -0 shoal plan workload=command command=true "${@:3}"
    assert_line "command line: $1 has no effect ... $2"
    assert_equal "$(grep -c 'no effect' <<<"$output")" 1
}

@test "each key of a command that does nothing is named" {
    echo text >deck
    is_idle warmup 'once in each launch' warmup=3
    is_idle repeat 'once in each launch' repeat=3
    is_idle exclude 'step is a coordinate' 'extract.t=(?<step>\d) (\d)' 'exclude=step <= 3'
    is_idle exclude 'no point has size' 'exclude=size > 3'
    is_idle tolerance 'no extract.checksum' tolerance=1e-6
    is_idle reduce.seconds 'no extract.seconds' reduce.seconds=min
    is_idle from.x 'no extract.x' 'derive.x=2 * seconds' from.x=log
    is_idle from 'no extract' from=log
    is_idle from 'no extract' from=log 'extract.t=(.)' from.t=other
    is_idle unit.work 'no metric work' unit.work=cells
    is_idle better.checksum 'no metric checksum' 'extract.checksum=(.)' better.checksum=lower
    is_idle param.n '{n}' param.n=5
    is_idle seed '{seed}' seed=5
    is_idle words 'never stands alone' 'prepare=echo -x{flags}' 'param.flags=a b' words=flags
    is_idle files '{launch_dir}' files=deck workdir=.
    is_idle template.in '{launch_dir}' template.in=deck workdir=.
    is_idle keep 'no folder' keep=yes
    is_idle budget 'not auto' rounds=3 budget=1m
    is_idle stop_above 'several numbers' stop_above=1s label=a,b
    is_idle zip 'two keys' label=a,b zip=label
    is_idle slurm.time 'shoal submit' slurm.time=2h
    run -0 shoal plan workload=command command=true variant=a,b
    assert_line 'nothing uses variant'
}

@test "the same keys are not named where they act" {
    echo text >deck
    run -0 shoal plan workload=command 'command=echo {flags} {size} {launch_dir}' 'param.flags=a b' words=flags \
        size=1,2 param.n=5 'require=n > size' 'exclude=size > 3' stop_above=1s budget=1m keep=yes files=deck workdir=. \
        'extract.checksum=(.)' tolerance=1e-6 'extract.work=(.)' unit.work=cells reduce.work=sum from=log unit.size=B
    refute_output 'no effect'
}

@test "keys that a shipped workload has no use for are named, and its units cannot be renamed" {
    echo text >deck
    run -0 shoal plan workload=ocean variant=serial decomposition=blocks stdin=deck unit.seconds=ms size=64
    assert_line 'decomposition has no effect'
    assert_line 'stdin has no effect'
    assert_line 'unit.seconds has no effect'
    assert_equal "$(grep -c 'no effect' <<<"$output")" 3
    run -2 shoal plan workload=command command=true unit.peak_memory=MiB
    assert_line 'peak_memory is measured in B'
}

@test "a default is named only if it does nothing in every experiment" {
    printf '%s\n' 'warmup = 2' 'unit.speeed = MB/s' 'fish = 0.1' 'label = x' '[a]' 'workload = command' 'command = true' \
        'label = a' '[b]' 'workload = queue' 'label = b' >s.ini
    run -0 shoal plan s.ini
    assert_line 's.ini:2: unit.speeed has no effect'
    assert_line 's.ini:3: fish has no effect'
    assert_line 's.ini:4: label has no effect ... its own'
    assert_equal "$(grep -c 'no effect' <<<"$output")" 3
}

@test "a build gets the variables of compilers and those that it names, and says which it does not get" {
    unset CFLAGS
    printf '$(OUT)/said:\n\techo $(CFLAGS) $(OPT) >$@\n' >Makefile
    local keys=('build=make OUT={build_dir}' 'command=cat {build_dir}/said' 'extract.checksum=(.+)')
    run -0 own "${keys[@]}" env.CFLAGS=one,two env.OMP_SCHEDULE=static,dynamic env.OPT=x
    assert_equal "$(cells results/command/timings.csv checksum | xargs)" 'one one two two'
    assert_equal "$(grep -c ^building <<<"$output")" 2
    assert_line 'env.OPT ... not for the build ... env OPT={env.OPT}'
    refute_output 'env.OMP_SCHEDULE is set'
    run -0 own "${keys[@]}" env.CFLAGS=one env.OMP_SCHEDULE=static env.OPT=x rounds=2
    assert_equal "$(cells results/command/timings.csv build_env | uniq | xargs)" 'CFLAGS=one CFLAGS=two'
    local build
    for build in 'env OPT={env.OPT} make OUT={build_dir}' 'sh -c "echo $OPT >$0/said" {build_dir}'; do
        run -0 own "${keys[@]:1}" "build=$build" env.OPT=x,y --fresh
        assert_equal "$(cells results/command/timings.csv checksum | xargs)" 'x y'
        refute_output 'not for the build'
    done
    run -2 shoal plan workload=command build=make command=./a.out env.CC=gcc,clang
    assert_line 'one build would overwrite the other'
}

@test "two included files may not set one key differently" {
    printf 'workload = command\ncommand = echo %s\n' 1 >one.ini
    printf 'workload = command\ncommand = echo %s\n' 2 >two.ini
    printf 'include = %s\n' one.ini two.ini >all.ini
    run -2 shoal plan all.ini
    assert_line 'two.ini:2: command is also set at one.ini:2'
    echo 'command = echo 3' >>all.ini
    run -0 shoal plan all.ini
    printf '[%s]\ninclude = %s.ini\n' one one two two >all.ini
    run -0 shoal plan all.ini
    assert_equal "$(grep -c '^to run' <<<"$output")" 2
}

@test "launches whose build did not get a variable are never joined by those whose build did" {
    local keys=('build=cp /bin/true {build_dir}' 'command={build_dir}/true' env.CC=clang) line
    run -0 own "${keys[@]}"
    local journal=(results/command/launches/*.csv)
    line=$(tail -n 1 "${journal[0]}" | cut -d, -f2- | sed 's/,build_env=CC=clang//')
    sed -i '$d' "${journal[0]}"
    echo "$(printf %s "$line" | md5sum | head -c 8),$line" >>"${journal[0]}"
    run -2 own "${keys[@]}" rounds=2
    assert_line 'did not get CC=clang ... new label'
    run -0 own "${keys[@]}" label=new
}
