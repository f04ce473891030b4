# For tests of running sweeps: a program that notes each of its launches, and views of the results.

# Writes ./job, which notes "SIZE" in the file `started`, waits while the file hold-SIZE exists,
# fails while fail-SIZE exists, and then notes its size in `finished`. While it or any child of its
# lives, it holds a lock on the file `alive`, which shows across PID namespaces.
write_job() {
    cat >job <<'JOB'
#!/bin/sh
exec 9>>alive
flock -s 9
echo "$1" >>started
while [ -e "hold-$1" ]; do sleep 0.1; done
[ ! -e "fail-$1" ] || { echo "size $1 is out of luck" >&2; exit 7; }
echo "$1" >>finished
echo "took 0.$1 s"
JOB
    chmod +x job
    touch started finished
    cat >sweep.ini <<'INI'
[jobs]
workload = command
command  = ./job {size}
size     = 1..4
rounds   = 1
extract.seconds = took (\S+) s
INI
}

# own_with_report [key=value...]: one round of the user's own program, into results/command. The
# defaults are in a file, so that the arguments can override them.
own_with_report() {
    printf '%s\n' 'workload = command' 'rounds = 1' >command.ini
    shoal run command.ini "$@"
}

own() {
    own_with_report --no-report "$@"
}

has_started() {
    grep -qx "$1" started
}

nothing_is_alive() {
    flock -n -x alive true
}

# The lines of a file, sorted, on one line.
sorted() {
    sort -n "$@" | paste -sd ' '
}

# column_of FILE COLUMN [KEY=VALUE...]: sorted, on one line.
column_of() {
    cells "$@" | sorted
}

# status_cells FOLDER COLUMN [KEY=VALUE...]: from `shoal status --csv`. $IN starts it elsewhere.
status_cells() {
    ${IN-} shoal status "$1" --csv | cells - "${@:2}"
}

# states FOLDER: each point's size and state, as "1:done 2:pending".
states() {
    status_cells "$1" size,state | sorted
}

states_are() {
    [[ $(states "$1") == "$2" ]]
}

# Each of the four points of sweep.ini was measured once, and is in the results once.
assert_each_ran_once() {
    assert_equal "$(sorted finished)" '1 2 3 4'
    assert_equal "$(column_of results/sweep/timings.csv seconds)" '0.1 0.2 0.3 0.4'
    assert_equal "$(column_of results/sweep/timings.csv status)" 'ok ok ok ok'
}

# assert_ends_with CODE PID: waits for a process that the test started.
assert_ends_with() {
    local code=0
    wait "$2" || code=$?
    assert_equal "$code" "$1"
}
