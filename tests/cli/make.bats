# What make finds and rebuilds, and what setup asks for when something is missing. These tests work
# in a tiny tree with the real build files. Their micromamba only notes its arguments.

load ../support/common

setup() {
    enter_scratch
    cp -R "$ROOT/Makefile" "$ROOT/mk" .
    mkdir -p cli/{shoal,play} common drivers/{harness,rank/{place,profile,sampler,trace}} examples tools
    echo 'int main(void) { return 0; }' |
        tee {cli/{shoal,play},drivers/rank/{place,sampler}}/main.c examples/heat.c >drivers/other.c
    echo 'int unused;' | tee drivers/rank/{profile,trace}/unused.c >drivers/harness/unused.c
    touch drivers/harness/shoal.h
    echo '{ local: *; };' | tee drivers/rank/profile/mpi3.map >drivers/harness/shoal.map
    cp "$ROOT/common/embedded.h" common
    install -D -t jobs "$ROOT/jobs/remote-shell.sh"
    printf '#!/bin/sh\necho "$@" >asked\n' >tools/micromamba
    chmod +x tools/micromamba
    export PATH=$PWD/tools:$PATH SETUP_WITH=conda CONDA_FOLDER=$PWD/conda
    unset BUILD WITH_LIKWID WITH_NCURSES
}

# hide LIBRARY: from pkg-config.
hide() {
    cat >tools/pkg-config <<END
#!/bin/sh
case "\$*" in *$1*) exit 1 ;; esac
exec $(type -P pkg-config) "\$@"
END
    chmod +x tools/pkg-config
    hash -r
}

# answer FILE NUMBER: a source with the function that shoal-other returns.
answer() {
    mkdir -p "${1%/*}"
    echo "int answer(void); int answer(void) { return $2; }" >"$1"
    echo 'int answer(void); int main(void) { return answer(); }' >drivers/other.c
}

@test "a source is found at any depth, and nothing is built twice" {
    answer jobs/new/deeper/answer.c 7
    run -0 make -j2
    run -7 build/bin/shoal-other
    run -0 make
    refute_output compile
    refute_output link
}

@test "a source that is renamed or deleted leaves the libraries" {
    answer common/first.c 7
    echo 'int removed;' >drivers/rank/trace/removed.c
    run -0 make -j2
    assert_contains "$(nm build/lib/shoal/libshoal-trace.so)" removed

    mv common/first.c common/second.c
    run -0 make
    assert_equal "$(ar t build/libshoal.a | grep -oE '(first|second)\.o')" second.o

    rm common/second.c drivers/rank/trace/removed.c
    run -2 make --keep-going
    assert_output "undefined reference to \`answer'"
    run -0 nm build/lib/shoal/libshoal-trace.so
    refute_output removed
}

@test "a header that is deleted fails the source that includes it" {
    touch common/gone.h
    echo '#include "common/gone.h"' >>drivers/other.c
    run -0 make -j2
    rm common/gone.h
    run -2 make
    assert_output common/gone.h
}

@test "a program goes with its source, and one that the user put there stays" {
    run -0 make -j2
    touch build/bin/shoal-mine
    mv drivers/other.c drivers/renamed.c
    run -0 make
    assert_equal "$(cd build/bin && echo *)" 'shoal shoal-example shoal-mine shoal-place shoal-play shoal-renamed'
}

@test "plain make names what is missing, and neither installs nor compiles" {
    hide gsl
    run -2 make -j2
    assert_line 'missing: gsl ... libgsl-dev ... conda-forge: gsl '
    assert_output 'make setup'
    refute_output 'missing: glib'
    refute_output compile
    [[ ! -e asked ]]
}

@test "setup asks for what is missing and no more, and checks that it came" {
    hide gsl
    run -2 make setup
    [[ $(<asked) == *"--prefix $PWD/conda --override-channels --channel conda-forge gsl libblas=*=*netlib" ]]
    assert_output 'missing: gsl'
}

@test "setup installs nothing when nothing is missing, or in a dry run" {
    run -0 make setup WITH_LIKWID=no
    [[ -x build/bin/shoal-other ]]
    hide gsl
    run -0 make -n setup
    [[ ! -e asked ]]
}

@test "setup puts no second MPI beside a site's that does not work" {
    touch tools/mpicc && chmod +x tools/mpicc
    run -2 make setup MPI_CFLAGS= CPPFLAGS=-nostdinc
    assert_output 'missing: mpi'
    [[ $(<asked) != *mpi\ * && $(<asked) != *mpi ]]
}

@test "without ncurses the rest is built, unless it was asked for" {
    hide ncursesw
    run -0 make
    assert_line 'note: ... ncurses'
    [[ -x build/bin/shoal-other && ! -e build/bin/shoal-play ]]
    run -2 make BUILD=wanted WITH_NCURSES=yes
    assert_output 'missing: ncurses'
}

@test "LIKWID and ncurses can be switched off" {
    run -0 make V=1 WITH_LIKWID=no WITH_NCURSES=no
    assert_output drivers/other.c
    refute_output LIKWID
    refute_output -llikwid
    refute_output curses
}
