# Shoal as a stranger gets it: installed from the tarball, its source deleted and its prefix moved.

load ../support/slurm
draw_charts

# The objects of this build are lent to the unpacked source to save time. A source or header that
# the tarball lacks still fails it.
setup_file() {
    start_cluster
    local build=${BIN%/bin} source
    cd "$BATS_FILE_TMPDIR" || return
    make -C "$ROOT" dist BUILD="$PWD/dist" DIST_FOLDER="$PWD"
    tar -xzf shoal-*.tar.gz
    source=$(echo shoal-*/)
    mkdir "$source/build"
    cp -R "$build/obj" "$build/gen" "$source/build"
    find "$source/build" -type f -exec touch -d "@$(date +%s.%N)" {} +
    make -C "$source" -j2 install BUILD=build DESTDIR="$PWD/staged" PREFIX="/opt/it's here"
    mv "staged/opt/it's here" 'moved prefix'
    cp -R "$source" kept
    rm -r "$source"
    export PREFIX="$PWD/moved prefix"
}

setup() {
    enter_scratch
    PATH=$PREFIX/bin:${PATH//"$BIN:"/}
    SMALL=(size=64 steps=4 'cores=1,2' rounds=1 repeat=1 oversubscribe=yes -o out)
}

assert_reported() {
    assert_equal "$(cells out/summary.csv status | sort -u)" ok
    assert_equal "$(cells out/summary.csv ranks variant=mpi | xargs)" '1 2'
    grep -q '<svg\|image/svg' out/report.html
}

@test "it runs a sweep and draws the report" {
    needs gnuplot
    assert_equal "$(command -v shoal)" "$PREFIX/bin/shoal"
    shoal init study
    shoal run study.ini "${SMALL[@]}"
    assert_reported
}

@test "it submits to SLURM" {
    enter_cluster
    in_cluster shoal submit "$PREFIX/share/shoal/configs/ocean-strong.ini" --wait "${SMALL[@]}"
    assert_reported
}

@test "its batch script runs a sweep" {
    enter_cluster
    in_cluster sbatch --wait "$PREFIX/share/shoal/jobs/sweep.sbatch" \
        "$PREFIX/share/shoal/configs/ocean-strong.ini" "${SMALL[@]}"
    assert_reported
}

@test "it knows its commit, and has its manual" {
    assert_contains "$(shoal --version)" "commit $(cd "$ROOT" && mk/generate.sh commit),"
    run -0 cat "$PREFIX/share/man/man1/shoal.1"
    assert_output '.SS shoal submit '
    assert_output '.B \-\-dry\-run'
    assert_output '.B shark_lifespan'
    refute_output @
    [[ -s $PREFIX/share/doc/shoal/docs/install.md ]]
    [[ -s $PREFIX/share/bash-completion/completions/shoal ]]
}

@test "uninstall removes what was installed, and nothing else" {
    cp -R "$PREFIX" prefix
    touch prefix/bin/shoal-mine prefix/share/shoal/configs/mine.ini
    make -C "$BATS_FILE_TMPDIR/kept" uninstall PREFIX="$PWD/prefix"
    assert_equal "$(find prefix -type f | sort | xargs)" \
        'prefix/bin/shoal-mine prefix/share/shoal/configs/mine.ini'
    run -2 make -C "$BATS_FILE_TMPDIR/kept" uninstall PREFIX="$PWD/prefix"
    assert_output 'not installed'
}
