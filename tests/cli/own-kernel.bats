#!/usr/bin/env bats
# A user's own kernel: shoal.h, libshoal.so and shoal.pc, and the folder of `shoal init --kernel`.
# shellcheck disable=SC2016 # the backticks are Markdown's

load ../support/common

unset MAKEFLAGS MAKELEVEL CFLAGS

pc() {
    PKG_CONFIG_PATH=$BIN/../lib/pkgconfig pkg-config "$@" shoal
}

# compile COMPILER SOURCE [FLAG...]: into ./driver, against the build tree.
compile() {
    local cflags libs
    read -ra cflags < <(pc --cflags)
    read -ra libs < <(pc --libs)
    "$1" "${@:3}" "${cflags[@]}" "$2" "${libs[@]}" -o driver
}

# small_driver KEYS FINISH: the least that a driver can be, with these rows and statements.
small_driver() {
    cat >driver.c <<END
#include <shoal.h>
struct shoal_trial { int unused; };
static const struct shoal_key keys[] = {$1, {0}};
static const struct shoal_metric metrics[] = {{"a", SHOAL_REAL}, {"error", SHOAL_REAL, SHOAL_LOWER}, {0}};
static bool variant_at(size_t i, struct shoal_variant *v) { v->name = "only"; return i == 0; }
static struct shoal_trial *create(struct shoal_point *p) { static struct shoal_trial t; return &t; }
static void run(struct shoal_trial *t, struct shoal_probe *p) {}
static bool finish(struct shoal_trial *t, struct shoal_point *point) { $2; return true; }
int main(int argc, char **argv) {
    static const struct shoal_workload w = {.name = "small", .keys = keys, .metrics = metrics,
        .variant_at = variant_at, .create = create, .run = run, .finish = finish};
    return shoal_main(&w, argc, argv);
}
END
}

@test "from a moved prefix: init, make, a new variant with MPI, and a chart" {
    draw_charts
    # Not through make, which would build again if it had been given other flags.
    mkdir built && ln -s "$BIN"/../{include,lib} built && touch built/shoal.1
    env -C "$ROOT" mk/install.sh "$PWD/first" "$PWD/built" "$BIN"/shoal*
    mv first 'the prefix'
    PATH="$PWD/the prefix/bin:${PATH#"$BIN":}"
    shoal init --kernel dot
    sed -n '/^```c$/,/^```$/ { /^```/!p }' "$ROOT/docs/own-kernel.md" >dot/variants/by-ranks.c
    make -C dot
    assert_contains "$(ldd dot/dot)" "$PWD/the prefix/"
    run -0 shoal run dot/dot.ini size=1001 cores=1,2 oversubscribe=yes rounds=1 repeat=1 \
        --only scaling -o out
    assert_equal "$(cells out/summary.csv variant status=ok | sort | xargs)" \
        'by-ranks by-ranks openmp openmp serial'
    # The sum of (1 + i % 5) / (1 + i % 7) for i below 1,001.
    cells out/timings.csv checksum | awk '
        BEGIN { for (i = 0; i < 1001; i++) sum += (1 + i % 5) / (1 + i % 7) }
        ($1 - sum) ^ 2 > 1e-18 { exit 1 }'
    [[ -n $(find out -name '*.svg' -size +0) ]]

    # Once more after another move, with a variant that is wrong.
    mv 'the prefix' last
    PATH=$PWD/last/bin:$PATH
    hash -r
    sed 's/size_t i = 0/size_t i = 1/' dot/variants/serial.c >dot/variants/wrong.c
    make -C dot
    run -1 shoal run dot/dot.ini variant=serial,wrong size=1001 rounds=1 repeat=1 --only sizes \
        --no-report -o wrong
    assert_output mismatch
    cp -r last "it's"
    PATH="$PWD/it's/bin:$PATH" run -2 make -C dot
    assert_output "cannot pass on the ' in Shoal's path"
    "$ROOT/mk/install.sh" "$PWD/last"
    assert_equal "$(find last ! -type d)" ''
}

@test "a new variant in C++ may change its data, and does not become the default" {
    needs g++
    shoal init --kernel dot
    echo '#define AFTER 0' >dot/variants/after.h
    sed '1,2c #include "after.h"
        s/return sum;/problem->x[0] = AFTER; return sum;/' dot/variants/serial.c >dot/variants/a.cpp
    make -C dot
    assert_equal "$(dot/dot size=2 repeat=1 | cells - variant,checksum)" serial:2
    assert_equal "$(dot/dot a size=2 repeat=2 | cells - variant,checksum | xargs)" 'a:2 a:2'
    echo '#define AFTER sum += 1' >dot/variants/after.h
    make -C dot
    assert_equal "$(dot/dot a size=2 repeat=1 | cells - checksum)" 3
}

@test "init --kernel takes only names that work, and overwrites nothing" {
    mkdir there
    run -2 shoal init --kernel there
    assert_output 'there already'
    for name in 'a b' 3d 'x;y' variants; do run -2 shoal init --kernel "$name"; done
    run -2 shoal init --kernel new --from quick
    assert_equal "$(find . -mindepth 1)" ./there
}

@test "the library exports the header's functions and nothing else" {
    exported=$(nm -D --defined-only "$BIN/../lib/libshoal.so" | awk '$2 != "A" { sub(/@.*/, "", $3); print $3 }')
    declared=$(grep -E '^[a-z].* \*?shoal_[a-z_]+\(' "$BIN/../include/shoal.h" | grep -v ^static |
        grep -oE 'shoal_[a-z_]+\(' | tr -d '(')
    assert_equal "$(sort <<<"$exported")" "$(sort <<<"$declared")"
    assert_contains "$exported" shoal_main_sized
}

@test "the header stands alone in strict C99 and C++11, and a C++ driver runs" {
    needs g++
    "${CC:-cc}" -std=c99 -pedantic -Wall -Wextra -Werror -fsyntax-only "$BIN/../include/shoal.h"
    cat >driver.cpp <<'END'
#include <shoal.h>
struct shoal_trial { uint64_t runs = 0; };
int main(int argc, char **argv) {
    shoal_workload w{};
    w.name = "plus";
    w.variant_at = [](size_t i, shoal_variant *v) { v->name = "only"; return i == 0; };
    w.create = [](shoal_point *) { return new shoal_trial; };
    w.destroy = [](shoal_trial *t) { delete t; };
    w.run = [](shoal_trial *t, shoal_probe *) { t->runs++; };
    w.finish = [](shoal_trial *t, shoal_point *p) { shoal_set_count(p, "work", t->runs); return true; };
    return shoal_main(&w, argc, argv);
}
END
    compile g++ driver.cpp -std=c++11 -pedantic -Wall -Wextra -Werror
    assert_equal "$(./driver repeat=2 | cells - work | xargs)" '2 3'
}

@test "a driver from an older header runs, and one from a newer is refused" {
    small_driver '{"a_key"}, {"size", .fallback = "2k", .grows = true}' \
        'shoal_set_real(point, "error", shoal_real(point, "size"))'
    mkdir older newer
    sed '/const char \*help;/d; /(\*observe)/d' "$BIN/../include/shoal.h" >older/shoal.h
    compile "${CC:-cc}" driver.c -Iolder
    assert_equal "$(./driver repeat=1 | cells - error)" 2000
    sed 's/const char \*help;/&  const char *later;/' "$BIN/../include/shoal.h" >newer/shoal.h
    compile "${CC:-cc}" driver.c -Inewer
    run -1 ./driver
    assert_output 'compiled with a newer shoal.h'
}

@test "a driver's own mistakes are named" {
    while IFS='|' read -r keys finish cause; do
        small_driver "$keys" "$finish"
        compile "${CC:-cc}" driver.c
        run -1 ./driver repeat=2
        assert_output "$cause"
    done <<'END'
{"size"}|shoal_count(point, "sise")|reads "sise", which is none of its keys; did you mean "size"?
{"size"}|shoal_set_real(point, "eror", 1)|did you mean "error"?
{"size"}|shoal_set_count(point, "size", 1)|only resolve may do
{"size"}|shoal_set_real(point, "checksum", 0.0 / 0.0)|checksum came out as NaN
{"size"}|static int n; shoal_set_real(point, "checksum", 1 + 1e-12 * n++)|repetitions of one problem disagree
{"size"}|return false|finish failed without giving a reason
{"threads"}||the name of the key "threads" is taken
{"Block Size"}||needs a name of small letters
{"size", .fallback = "many"}||bad default: size must be a whole number
END
}

@test "a driver keeps its own key estimate" {
    small_driver '{"estimate"}' 'shoal_set_real(point, "error", shoal_real(point, "estimate"))'
    compile "${CC:-cc}" driver.c
    run -0 shoal run workload=./driver estimate=7,9000 rounds=1 repeat=1 -o out --no-report
    assert_equal "$(cells out/timings.csv estimate,error | xargs)" '7:7 9000:9000'
    assert_equal "$(shoal plan workload=./driver estimate=9000 --csv | cells - launch_seconds)" 1
}

@test "a driver of another protocol, or no driver, is refused with the way out" {
    while IFS='|' read -r answer cause; do
        printf '#!/bin/sh\necho "%s"\n' "$answer" >driver && chmod +x driver
        run -2 shoal plan workload=./driver
        assert_output "$cause"
    done <<'END'
shoal-workload-1,a,b,c|speaks protocol 1
shoal-workload-99,a,b,c|the newer one that it was built with
hello|workload = command
END
}

# The library refuses such a name, but an older one cannot know the keys that sweeps have gained.
@test "a driver whose key has the name of a sweep's key is refused" {
    printf '#!/bin/sh\n"%s/shoal-queue" "$@" | sed s/max_period/search/\n' "$BIN" >driver
    chmod +x driver
    run -2 shoal plan workload=./driver
    assert_output 'the key "search" of workload queue is also a key of sweeps'
}
