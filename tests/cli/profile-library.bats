# The preloaded library by itself: it may enter any program, and must leave it as it was.

load ../support/common

LIBRARY=$BIN/../lib/shoal/libshoal-profile.so

preloaded() {
    LD_PRELOAD=$LIBRARY SHOAL_PROFILE=$PWD/profile OMP_WAIT_POLICY=passive timeout 60 "$@"
}

# A function `sum` whose parallel region needs its runtime's own thread numbers and lock.
write_sum() {
    cat >sum.c <<'C'
#include <omp.h>
int sum(void) {
    int total = 0;
#pragma omp parallel num_threads(3)
    {
#pragma omp critical
        total += 1 << omp_get_thread_num();
#pragma omp barrier
    }
    return total;
}
C
    echo 'int sum(void); int main(void) { return sum(); }' >main.c
}

@test "it needs only the C library, and has no sanitizer" {
    run -0 readelf -dW --dyn-syms "$LIBRARY"
    assert_equal "$(grep NEEDED <<<"$output" | grep -Evc 'libc\.so|libdl\.so|ld-linux')" 0
    refute_output __asan_report
    refute_output __ubsan
}

@test "shells keep their output and exit code, also if the file cannot be written" {
    run -7 preloaded bash -c 'echo one | cat; (echo two); exit 7'
    assert_equal "$output" $'one\ntwo'
    rm profile && mkdir profile
    run -7 preloaded bash -c 'exit 7'
    assert_equal "$output" ''
}

@test "a program built with sanitizers runs, and is seen" {
    write_sum
    gcc -fopenmp -fsanitize=address,undefined sum.c main.c -o sum
    run -7 preloaded ./sum
    assert_equal "$output" ''
    assert_contains "$(<profile)" threads=3
}

@test "plug-ins keep their own runtimes, even for a region that runs while they load" {
    needs clang
    write_sum
    echo 'int sum(void), early; __attribute__((constructor)) void start(void) { early = sum(); }' >early.c
    gcc -O2 -fopenmp -fPIC -shared sum.c early.c -o gnu.so
    gcc -O2 -fopenmp -fPIC -c sum.c && clang -fopenmp -shared sum.o -o llvm.so
    cat >host.c <<'C'
#include <dlfcn.h>
#include <stdio.h>
int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++)
        printf("%d ", ((int (*)(void))dlsym(dlopen(argv[i], RTLD_NOW), "sum"))());
}
C
    gcc host.c -ldl -o host
    run -0 preloaded ./host ./gnu.so ./llvm.so ./gnu.so
    assert_equal "$output" '7 7 7 '
    assert_contains "$(<profile)" threads=3,repetitions=0,obscure=0
}

@test "tasks keep their data, reductions and order" {
    cat >tasks.c <<'C'
#include <stdio.h>
int main(void) {
    long loop = 0, spread = 0, chain = 1;
#pragma omp parallel num_threads(3) reduction(task, + : spread)
#pragma omp single
    {
#pragma omp taskloop reduction(+ : loop)
        for (int i = 1; i <= 100; i++)
            loop += i;
        for (int i = 1; i <= 5; i++) {
#pragma omp task in_reduction(+ : spread)
            spread += i;
#pragma omp task depend(inout : chain)
            chain = 10 * chain + i;
        }
    }
    printf("%ld %ld %ld\n", loop, spread, chain);
}
C
    gcc -O2 -fopenmp tasks.c -o tasks
    run -0 preloaded ./tasks
    assert_equal "$output" '5050 15 112345'
}

@test "a rank that runs without it holds up the others only for a while" {
    mpicc -fopenmp "$ROOT/tests/programs/profiled/known.c" -o known
    local program=(./known mpi none 0 1 0 0 0)
    SHOAL_PROFILE_RANKS=2 SHOAL_PROFILE_TIMEOUT=0 run -0 preloaded mpirun -n 1 "${program[@]}" : \
        -n 1 env -u LD_PRELOAD "${program[@]}"
    assert_output load_balance
    assert_contains "$(<profile)" cause=absent-ranks
}
