# What `shoal report --production` writes.

load ../support/common

# propose FLAGS: of t.csv, without pictures.
propose() {
    run -0 env PATH="$BIN" shoal report t.csv -o out "$@"
}

priced() {
    cells out/proposal.csv "$@" | xargs
}

@test "each point is priced, and the largest efficient job of each series is chosen" {
    printf '%s\n' variant,nodes,ranks,seconds a,1,64,720 a,2,128,360 a,4,256,240 a,8,512,180 \
        b,1,64,360 b,2,128,360 b,4,256,90 >t.csv
    propose --production 1k
    assert_output "For b, the largest job with an efficiency of at least 70% has 4 nodes"
    refute_output "For a, the largest"
    assert_contains "$(head -n 1 out/proposal.csv)" ,efficiency,hours,node_hours,node_hours_low,node_hours_high,chosen
    assert_equal "$(priced hours variant=a nodes=8)" 50
    assert_equal "$(priced node_hours variant=a nodes=8)" 400
    assert_equal "$(priced node_hours_low variant=a nodes=8)" ""
    assert_equal "$(priced nodes chosen=yes)" "4 4"
    assert_contains "$(cat out/proposal.md)" '\* | 4 | 90.0 s | 4.00 | 100% | 100 |'
    assert_contains "$(cat out/proposal.md)" "cost of 1,000 times that work"
    assert_contains "$(cat out/proposal.md)" "measured only once has no interval"
    propose --production 0.5 --efficiency 100%
    assert_equal "$(priced nodes chosen=yes)" "2 4"
}

@test "each problem and machine gets one job, and a series of one point gets none" {
    printf '%s\n' machine,variant,size,nodes,seconds m,slow,5,1,90 m,slow,5,2,45 m,fast,5,{1\,60,2\,40} \
        m,lone,5,2,1 m,slow,7,{1\,100,2\,71.5} n,slow,5,{1\,8,2\,4} >t.csv
    propose --production 1
    run cat out/proposal.md
    assert_equal "$(grep -c 'the largest job' <<<"$output")" 3
    assert_output "For fast, machine=m, size=5, the largest job"
    refute_output lone
    assert_output "| 2 | 71.5 s | 1.40 | 69.9% |"
    assert_equal "$(priced efficiency variant=lone)$(priced chosen variant=lone)" no
}

@test "failed jobs, a slow base and a far cheaper job are named" {
    printf '%s\n' nodes,seconds,status 1,3600,ok 2,900,ok 4,900,ok 8,,failed 16,,timeout >t.csv
    propose --production 10
    assert_output "has 4 nodes, at 100%. There the production work takes 2.50 hours, and costs 10.0"
    assert_output "Efficiency is 200% on 2 nodes, so the base may be slow"
    assert_output "cheapest on 2 nodes, where it takes 2.50 hours and costs 5.00 node-hours"
    assert_output "no valid time for nodes=8 (failed) and nodes=16 (timeout)"
    refute_output "No larger job"
}

@test "logs of a growing problem get no efficiency until it is declared, and no machine" {
    echo 'took 100' >n1-a10.out && echo 'took 125' >n2-a20.out
    printf '%s\n' workload=command 'command=./s {atoms}' parallel=mpi ranks_per_node=4 \
        'extract.seconds=took (\S+)' >s.ini
    PATH=$BIN shoal import s.ini 'n{nodes}-a{param.atoms}.out' -o out
    run -0 env PATH="$BIN" shoal report out --production 36 --weak
    assert_output "no effect on a results folder"
    assert_output "No job is recommended"
    assert_equal "$(priced efficiency)/$(priced chosen)" "/no no"
    assert_contains "$(cat out/proposal.md)" "| 20 | 2 | 125 s | 2.50 |"
    run cat out/proposal.md out/report.md
    assert_output "not known where or when the imported logs were measured"
    refute_output "| started |"
    echo scaling=weak >>s.ini && rm -r out
    PATH=$BIN shoal import s.ini 'n{nodes}-a{param.atoms}.out' -o out
    PATH=$BIN shoal report out --production 36
    assert_contains "$(cat out/proposal.md)" '\* | 20 | 2 | 125 s | 1.60 | 80% | 2.50 |'
}

@test "GPUs are priced in GPU-hours, with the interval of the time" {
    LC_ALL=C awk 'BEGIN { print "nodes,gpus,seconds"
        for (i = -3; i <= 3; i++) print "1,4," 3600 + 36 * i "\n2,8," 1800 + 18 * i }' >t.csv
    propose --production 10
    assert_output "costs 40.0 GPU-hours (95% interval 38.8 to 41.2)"
    assert_equal "$(priced gpu_hours chosen=yes)" 40
    assert_equal "$(priced node_hours chosen=yes)" 10
    [[ $(priced node_hours_high chosen=yes) == 10.[23]* ]]
}

@test "a file of cores is priced in cores, or in whole nodes if their size is given" {
    printf '%s\n' cores,seconds 32,3600 128,3600 192,4000 >t.csv
    propose --production 9 --weak
    assert_output "costs 1920 core-hours"
    assert_output "add --cores-per-node"
    assert_equal "$(priced node_hours)" ""
    propose --production 9 --weak --cores-per-node 128
    assert_equal "$(priced node_hours)" "9 9 20"
    assert_contains "$(cat out/proposal.md)" "each row has its own problem"
    printf '%s\n' nodes,cores,seconds 1,32,8 2,64,5 >t.csv
    propose --cores-per-node 128
    assert_output "--cores-per-node has no effect"
}

@test "the time of one step is priced as one step" {
    cat >s.ini <<'INI'
[steps]
workload        = command
command         = printf 'step 9\nstep 2\nstep 2\nstep 2\n'
extract.seconds = step (\S+)
reduce.seconds  = each
rounds          = 1
INI
    shoal run s.ini --no-report -o out
    PATH=$BIN shoal report out --production 1800
    assert_equal "$(priced node_hours)" 1
    assert_contains "$(cat out/proposal.md)" "the factor is the number of steps"
}

@test "the LaTeX compiles with its chart, whatever the names hold" {
    draw_charts
    needs gnuplot pdflatex pdftotext
    local name='[a]_&%$#{\input}é鯊'
    printf '%s\n' variant,nodes,seconds "$name,1,8" "$name,2,5" b,1,9 b,2,6 >t.csv
    shoal report t.csv -o out --production 100
    cd out
    run -0 pdflatex -interaction=nonstopmode -halt-on-error proposal.tex
    refute_output Overfull
    run pdftotext proposal.pdf -
    assert_output '&%$#{\input}'
    assert_output '[U+9BCA]'
    assert_output 'ideal'
    refute_output timings
    run -1 grep proposal-nodes report.md
}

@test "a proposal never replaces a user's own, and an edited one is kept" {
    printf '%s\n' nodes,seconds 1,8 2,5 >t.csv
    local file
    for file in proposal.{md,tex,csv}; do
        rm -rf out && mkdir out && echo mine >"out/$file"
        run -2 shoal report t.csv -o out --production 5
        assert_equal "$(ls out)" "$file"
        propose
        assert_equal "$(cat "out/$file")" mine
    done
    rm -r out
    propose --production 5
    sed -i '1i my words' out/proposal.md
    propose
    assert_equal "$(find out -name 'proposal.*')" out/edited/proposal.md
}

@test "what cannot be priced is refused before anything is written" {
    refused() {
        printf '%b' "$2" >t.csv
        run -2 shoal report t.csv -o out "${@:3}"
        assert_output "$1"
    }
    local good='nodes,seconds\n1,8\n2,5\n' factor
    for factor in 0 -1 many 1e999 ''; do
        refused "how many times the measured work" "$good" --production "$factor"
    done
    refused "such as 70%" "$good" --production 5 --efficiency 70
    refused "such as 128" "$good" --production 5 --cores-per-node 0
    refused "add --production" "$good" --efficiency 70%
    refused "a rate alone" 'nodes,GFLOP/s\n1,8\n2,15\n' --production 5
    refused "checksums disagree" 'nodes,seconds,checksum\n1,8,a\n2,5,b\n' --production 5
    refused "every point has failed" 'nodes,seconds,status\n1,8,failed\n' --production 5
    refused "no point has a count of nodes" 'size,seconds\n1,8\n2,15\n' --production 5
    refused "--weak or --strong" 'nodes,seconds\n1,8\n4,8.1\n16,8.2\n64,8.4\n' --production 5
    [[ ! -e out ]]
}
