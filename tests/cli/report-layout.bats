# The report where people meet it: in a browser, on paper, in a LaTeX article and on a terminal.

load ../support/common
load ../support/terminal
draw_charts

setup_file() {
    export MADE=$BATS_FILE_TMPDIR/made
    "$BIN/../tests/programs/made-results" "$MADE"
    shoal report "$MADE" >/dev/null 2>&1
}

setup() {
    enter_scratch
}

# The browser can reach no host, and the report needs none.
browse() {
    chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
        --disable-component-update --no-first-run --host-resolver-rules='MAP * ~NOTFOUND' \
        --allow-file-access-from-files --user-data-dir="$PWD/browser" "$@" 2>/dev/null
}

# Text as it can be compared with a PDF's. Some fonts join letters such as "ffi" into one character,
# and Unicode's form NFKC parts them again. Spaces go, since a line may break at any of them.
plain_letters() {
    perl -CS -MUnicode::Normalize -pe '$_ = NFKC($_); tr/ //d'
}

# Names and a failure's cause that are as long as people make them.
wide_study() {
    local cores method=a_method_with_a_rather_long_name compiler
    echo "variant,compiler_and_its_options,cores,seconds"
    for compiler in '/opt/Compilers/GNU/13.2.0/bin/GCC -O3 -march=native' 'clang -O2 -DWIDE=MMMMWWWW'; do
        for cores in 1 2 4 8 16 32; do
            echo "$method,$compiler,$cores,$((64 / cores + 1))"
        done
    done
}

@test "on a phone nothing is wider than the screen, and charts are not shrunk" {
    needs gnuplot chromium
    cat >phone.html <<HTML
<iframe src="$MADE/report.html" width="400" height="800" onload="measure(contentDocument)"></iframe>
<script>
function measure(page) {
    const charts = [...page.images].filter(chart => chart.offsetWidth), root = page.documentElement;
    const scale = chart => chart.width / chart.naturalWidth * (chart.currentSrc.includes('/png') ? 2 : 1);
    document.title = 'excess=' + (root.scrollWidth - root.clientWidth) + ' charts=' + charts.length +
        ' shrunk=' + charts.filter(chart => !(scale(chart) >= 1)).length;
}
</script>
HTML
    local scripts=("$MADE"/charts/*.gp)
    run -0 browse --dump-dom "file://$PWD/phone.html"
    assert_output "<title>excess=0 charts=${#scripts[@]} shrunk=0</title>"
}

@test "on A4 each chart is on one page with its caption, and all rows are within the margins" {
    needs gnuplot chromium pdftotext
    browse --no-pdf-header-footer --print-to-pdf=report.pdf "file://$MADE/report.html"
    pdftotext -raw report.pdf - | tr '\n\f' ' \n' | plain_letters >pages
    local script heading
    for script in "$MADE"/charts/*.gp; do
        [[ $script != *-pictures.gp ]] || continue
        heading=$(sed -n 's/^heading = "\(.*\)"/\1/p' "$script" | plain_letters)
        [[ $heading ]] || fail "${script##*/} has no heading"
        grep -F "charts/${script##*/}" pages | grep -qF "$heading" || fail "${script##*/} is cut"
    done
    assert_contains "$(<pages)" "hybrid1000096" # the last row of a table that is folded on a screen
    pdftotext -bbox report.pdf words
    grep -q '<page width="59[45]\.' words
    # shellcheck disable=SC2016
    run -0 env LC_ALL=C awk -F '"' '/<word/ && $6 > 555' words
    assert_equal "$output" ""
    # A browser shrinks a page that is too wide. This word is set in 10 pt.
    LC_ALL=C awk -F '"' '/>outlier</ { height = $8 - $4; exit } END { exit height < 10 }' words
}

@test "every table fits the text of an article, at each size of type" {
    needs pdflatex
    wide_study >wide.csv
    PATH=$BIN shoal report wide.csv -o wide
    local size table
    for size in 10 11 12; do
        {
            printf '\\documentclass[%spt]{article}\\begin{document}\n' "$size"
            for table in "$MADE"/tables/*.tex wide/tables/*.tex; do
                printf '\\input{%s}\n' "$table"
                printf '\\sbox0{\\input{%s}}\\ifdim\\wd0>\\textwidth\\typeout{Overfull in a box}\\fi\n' "$table"
            done
            printf '\\end{document}\n'
        } >tables.tex
        run -0 pdflatex -interaction=nonstopmode -halt-on-error tables.tex
        refute_output Overfull
    done
}

@test "every chart fits a column of a paper, in type of 7 pt or more" {
    needs gnuplot pdflatex pdftotext
    local chart
    {
        printf '\\documentclass[twocolumn]{article}\\usepackage{graphicx}\\pagestyle{empty}\n'
        printf '\\begin{document}\n'
        for chart in "$MADE"/charts/*.column.pdf; do
            printf '\\noindent\\includegraphics[width=\\columnwidth]{%s}\\par\n' "$chart"
        done
        printf '\\end{document}\n'
    } >charts.tex
    run -0 pdflatex -interaction=nonstopmode -halt-on-error charts.tex
    refute_output Overfull
    pdftohtml -xml -i -zoom 1 -stdout charts.pdf | grep -o 'size="[0-9]*"' | tr -dc '0-9\n' | sort -n >sizes
    (($(head -1 sizes) >= 7)) || fail "there is type of $(head -1 sizes) pt"
}

@test "on a terminal all fits 80 columns, and the findings and the report's path come last" {
    needs tmux
    wide_study >wide.csv
    open_terminal 80 500 PATH="$BIN" shoal report "$MADE" wide.csv -o out
    wait_until 60 test -s status
    pane capture-pane -p -J -t main | sed 's/ *$//; /^$/d' >shown
    run -1 env LC_ALL=C.UTF-8 grep -E '.{81}' shown
    assert_contains "$(tail -1 shown)" out/report.html
    assert_equal "$(sed -n '/^Findings$/,$p' shown | grep -c '^- ')" 5
    assert_contains "$(<shown)" "65.0 s"

    run -0 shoal report --help
    run -1 grep -E '.{81}' <<<"$output"
    assert_contains "$(shoal report --help | grep . | tail -1)" "    shoal report results/"
}
