# Small programs that say how long they took, and runs of them.

# compile TIME FILE [FLAG...]: a program that says that it took that time.
compile() {
    printf '#include <stdio.h>\nint main(void) { puts("took %s s"); }\n' "$1" >solver.c
    "${CC:-cc}" solver.c -o "$2" "${@:3}"
}

# library TIME FOLDER
library() {
    mkdir -p "$2"
    echo "int took(void) { return $1; }" | cc -x c -shared -fPIC - -o "$2/libtook.so"
}

# script FILE LINE
script() {
    printf '#!/bin/sh\n%s\n' "$2" >"$1"
    chmod +x "$1"
}

# measure COMMAND ROUNDS [KEY=VALUE...]
measure() {
    shoal run workload=command "command=$1" "rounds=$2" 'extract.seconds=took (\S+) s' --no-report "${@:3}"
}

assert_refused() {
    assert_status 2
    assert_line "$1"
    assert_output 'label=NAME'
    assert_equal "$(cat results/command/launches/* | grep -c ',launch,.*,exit,.*,9,')" 0
}
