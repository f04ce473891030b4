# What make says and what setup asks for when something is missing. Nothing is really installed:
# these tests work in a copy of the build files, with a micromamba that only notes its arguments.

load ../support/common

setup() {
    enter_scratch
    cp -R "$ROOT/Makefile" "$ROOT/mk" .
    rm mk/examples.mk
    mkdir -p drivers cli/play tools
    echo 'int main(void) { return 0; }' | tee cli/play/main.c >drivers/other.c
    mkdir common && cp "$ROOT/common/embedded.h" common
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

@test "plain make names what is missing, and neither installs nor compiles" {
    hide gsl
    run -2 make -j2
    assert_output 'missing: gsl (Debian: libgsl-dev; conda-forge: gsl '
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
    assert_output 'going on without ncurses'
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
