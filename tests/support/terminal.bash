# For .bats files that drive a full-screen program in a tmux server of their own.

setup() {
    needs tmux
    enter_scratch
}

teardown() {
    pane kill-server 2>/dev/null || true
    check_reports
}

pane() {
    LC_ALL=C.UTF-8 tmux -S "$BATS_TEST_TMPDIR/tmux" -f /dev/null "$@"
}

# open_terminal COLUMNS ROWS [NAME=VALUE...] COMMAND...: leaves the files pid and output, and when
# the command has ended, status.
open_terminal() {
    rm -f pid status output go
    cat >run.sh <<'SCRIPT'
ulimit -c 0
trap : INT
until [ -e go ]; do sleep 0.02; done
stty -g >modes-before
sh -c 'echo $$ >pid; exec env -u NO_COLOR TERM=screen-256color LC_ALL=C.UTF-8 "$@"' sh "$@"
code=$?
stty -g >modes-after
echo $code >status
exec sleep 600
SCRIPT
    pane kill-window -t main 2>/dev/null || pane new-session -d -s idle sleep 600
    pane new-session -d -s main -x "$1" -y "$2" -c "$PWD" sh run.sh "${@:3}"
    pane set -t main status off \; resize-window -t main -x "$1" -y "$2" \; \
        pipe-pane -t main 'cat >output'
    touch go
}

press() {
    pane send-keys -t main "$@"
}

# mouse BUTTON COLUMN ROW [m]: counted from 0. Button 0 is the left, 2 the right, 32 a drag and 65
# the wheel; m releases. It needs TERM=xterm-256color.
mouse() {
    press -l $'\e'"[<$1;$(($2 + 1));$(($3 + 1))${4-M}"
}

screen() {
    pane capture-pane -p -t main
}

screen_with_colours() {
    pane capture-pane -p -e -t main
}

on_screen() {
    [[ $(screen) == *"$1"* ]]
}

see() {
    local text
    for text; do
        wait_until 20 on_screen "$text" || fail "$(screen)" || return
    done
}

click_on() {
    see "$1"
    local row=0 line
    while IFS= read -r line && [[ $line != *"$1"* ]]; do
        row=$((row + 1))
    done < <(screen)
    line=${line%%"$1"*}
    mouse 0 "${#line}" "$row"
    mouse 0 "${#line}" "$row" m
}

modes_are() {
    [[ $(pane display -p -t main '#{alternate_on}#{cursor_flag}#{mouse_any_flag}') == "$1" ]]
}

# The program ends with this status, and leaves the terminal as it found it.
ends_with() {
    wait_until 20 test -s status
    assert_equal "$(cat status)" "$1"
    assert_equal "$(cat modes-after)" "$(cat modes-before)"
    wait_until 5 modes_are 010
}
