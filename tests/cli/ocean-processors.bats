#!/usr/bin/env bats
# The ocean on processors other than this one, under qemu-user.

load ../support/common

setup() {
    [[ $(uname -m) == x86_64 ]] || skip 'these emulate other processors from x86-64'
    enter_scratch
}

# on_cpu MODEL KEY=VALUE...
on_cpu() {
    qemu-x86_64 -cpu "$1" "$BIN/shoal-ocean" size=64 repeat=1 warmup=0 inspect=no "${@:2}"
}

@test "NEON reproduces the vectors and agrees with plain" {
    needs qemu-aarch64 aarch64-linux-gnu-gcc
    local program=$PWD/ocean
    cd "$ROOT"
    aarch64-linux-gnu-gcc -std=c11 -D_GNU_SOURCE -I. -O2 -static -o "$program" \
        tests/ocean/emulated.c tests/support/ocean_cases.c kernels/ocean/serial.c \
        kernels/ocean/core/{ocean,plan,sides,strip}.c kernels/ocean/stencils/*.c
    run -0 qemu-aarch64 "$program"
    assert_equal "$output" $'plain scalar\nbytes neon\nbits neon'
}

@test "one program picks the best ISA of each CPU" {
    needs qemu-x86_64
    for pair in Nehalem:sse2 Haswell:avx2; do
        on_cpu "${pair%:*}" >rows.csv
        assert_equal "$(cells rows.csv isa_used) $(cells rows.csv checksum)" \
            "${pair#*:} 0xce4eda16f44bd214"
    done
}

@test "an ISA that cannot run is refused, with the reason" {
    needs qemu-x86_64
    run -2 on_cpu Nehalem isa=avx2
    assert_line 'isa=avx2: ... CPU ... isa=auto ... sse2'
    run -2 on_cpu Nehalem isa=neon
    assert_line 'isa=neon: ... not built'
}
