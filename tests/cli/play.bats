#!/usr/bin/env bats
# shoal play, in a real terminal.

load ../support/common
load ../support/terminal

DATA=$ROOT/tests/data/game

# In ASCII, so that the screen tells everything.
play() {
    open_terminal 80 24 TERM=xterm-256color shoal-play ascii=yes "$@"
}

# The board's own part of the screen, in a window of 80 by 24.
board() {
    screen | cut -c 1-60 | grep '^##'
}

save_as() {
    press "$1" "$2" Enter
    see "Saved $2"
}

@test "it helps, refuses bad input, and is no workload" {
    run -0 shoal-play --help
    assert_output dummies
    run -2 shoal-play --describe
    run -2 shoal-play queue=lst
    assert_output list
    run -2 shoal-play </dev/null
    assert_line 'shoal-play: ... terminal'
    sed '1s/1/2/' "$DATA/format-1.save" >newer.save
    run -2 shoal-play load=newer.save
    assert_line 'newer.save:1: ... format 2 ... newer'

    open_terminal 80 24 TERM=dumb shoal-play
    ends_with 2
    see 'cannot draw on a terminal of type "dumb"'
}

@test "the start menu leads to each kind of game and to help, and nothing is saved unasked" {
    play
    see 'One player' 'Two players' 'Against Delamain' Load 'Edit map' Help Quit
    press Up Up Enter
    see 'How to play' 'Press any key'
    press x Down Enter
    see 'Player 2: WASD' 'lives 1  speed 3' apple life faster slower exchange brick
    press Space m
    click_on 'Against Delamain'
    see Ready 'Player 1' Delamain
    press Space q
    ends_with 0
    assert_equal "$(find . -name '*.save' -o -name '*.map')" ''
}

@test "two quick turns are both made, and the crash is drawn before the message" {
    play size=12 seed=1
    see 'One player'
    press 1 Down Left
    see 'Game over' 'You hit the boundary' '!!oooo  '
    wait_until 5 grep -q 'Game over' output
    assert_equal "$(grep -aoE '!!|Game over' output | head -n 1)" '!!'
    press Space
    see Ready
}

@test "two players steer a snake each" {
    play size=12 seed=1
    see 'One player'
    press 2 s
    see 'Player 2 hit the boundary. Player 1 wins!'
    press r Up s
    see 'It is a draw'
}

@test "a game that is saved, loaded and resumed ends like one that went on" {
    play seed=4
    see 'One player'
    press d Down Space
    see Paused
    save_as s 'my game'
    press Space
    see 'Game over'
    local ending
    ending=$(board)

    play
    see 'One player'
    press l 'my game' Enter
    see Paused 'Loaded my game' Delamain
    press Space
    see 'Game over'
    assert_equal "$(board)" "$ending"
}

@test "a bad file or folder gets a message, and the game stays as it was" {
    head -n 40 "$DATA/format-1.save" >cut.save
    echo precious >notes
    play "load=$DATA/format-1.save"
    see Paused
    press l cut.save Enter
    see 'Cannot load' 'cut.save:40: the file is cut off'
    press x l missing Enter
    see 'Cannot load' 'No such file'
    press x s nowhere/game Enter
    see 'Cannot save'
    press x s notes Enter
    see 'notes exists. Replace it?'
    press n
    save_as s 'später.save'
    cmp 'später.save' "$DATA/format-1.save"
    assert_equal "$(cat notes)" precious
}

@test "the editor works by keys from a pause, and a restart keeps the map" {
    play size=8 seed=1
    see 'One player'
    press 1 Space e
    see 'Map editor'
    press a Right l Right f Right b
    see 'The boundary cannot be changed'
    press Left Down s Left e Left b Left Space Space Left d Left d Up Up Up Up Space
    see 'A snake is there'
    press q r Space
    save_as s restarted
    assert_equal "$(sed -n 4,11p restarted | paste -sd ' ')" \
        '######## #......# #......# #......# #...ALF# ###.#ES# #......# ########'
    assert_contains "$(sed -n '/^board/,/^tick/p' restarted)" '###'
    see 'A L F' '[][]'
}

@test "the editor works by mouse from the start menu, and its map loads again" {
    play
    click_on 'Edit map'
    see 'rows 0-19 of 30'
    mouse 0 10 4
    mouse 32 19 4
    mouse 0 19 4 m
    mouse 2 14 4
    mouse 2 14 4 m
    click_on life
    mouse 65 30 10
    see 'rows 3-22 of 30'
    mouse 0 2 20
    mouse 0 2 20 m
    click_on 'save map'
    press Enter
    see 'Saved snake.map'
    assert_equal "$(grep -nvE '^#(\.+|#+)#$' snake.map | paste -sd ' ')" \
        '1:shoal map 1 5:#....##.##...................# 24:#L...........................#'

    play load=snake.map
    see 'One player'
    press 1
    see Ready '^^^^  ^^^^'
}

@test "the whole board fits 80 by 24, in colour and without colour or UTF-8" {
    open_terminal 80 24 shoal-play "load=$DATA/format-1.save"
    see Paused 'lives 13  speed 5'
    assert_equal "$(screen | grep -c '▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄')" 2
    # Text, faint text, floor, boundary, bricks, five fruits, and three shades for each snake.
    assert_equal "$(screen_with_colours | grep -oE '8;5;[0-9]+' | sort -u | wc -l)" 16

    for setting in TERM=vt100 NO_COLOR=1; do
        open_terminal 80 24 LC_ALL=C "$setting" shoal-play "load=$DATA/format-1.save"
        see Paused 'Space: resume'
        assert_equal "$(board)" "$(cat "$DATA/format-1.screen")"
        assert_equal "$(screen_with_colours | grep -cE '\[([0-9]+;)*[34][0-8][;m]')" 0
    done
}

@test "a resize pauses the game, and a window that is too small says so" {
    play size=200
    see 'One player'
    press 1 Enter
    see 'Space: pause'
    pane resize-window -t main -x 20 -y 5
    see 'Window too small'
    pane resize-window -t main -x 120 -y 40
    see Paused 'lives 1'
    press q
    ends_with 0
}

@test "every signal leaves the terminal restored" {
    for signal in INT TERM HUP QUIT SEGV ABRT USR1; do
        play
        see 'One player'
        modes_are 101
        kill -s "$signal" "$(cat pid)"
        ends_with $((128 + $(kill -l "$signal")))
    done
}

@test "Ctrl-Z gives the terminal back, and the game returns paused" {
    open_terminal 80 24 TERM=xterm-256color HISTFILE=/dev/null bash --norc -i
    press 'shoal-play size=200' Enter
    see 'One player'
    press 1 Enter
    see 'Space: pause'
    press C-z
    see Stopped
    modes_are 010
    press fg Enter
    see Paused
    modes_are 101
}

@test "a signal restores it even while the queue keeps the program busy" {
    play queue=list dummies=3000000
    see 'One player'
    press 1
    sleep 0.3 # by now it is most likely filling the list; the outcome is the same if not
    press C-c
    ends_with 130
}

@test "with dummies it shows its working time, and prints the times on exit" {
    play size=120 seed=1
    see 'One player'
    press 1 Space
    save_as s slow
    sed -e 's/^speed 3/speed 5/; s/^wait 3/wait 1/; /^checksum/d' slow >fast

    play load=fast queue=list dummies=200
    see 'list, 200 dummies:' '0 of 100 updates'
    press Space
    see 's per 100 updates' 'Game over'
    press C-c
    ends_with 130
    see 'Working time per 100 player updates, queue=list dummies=200' '   1  ' 'mean  ' \
        'for 16 updates'
}

@test "a bare queue and number stand for queue and dummies" {
    open_terminal 80 24 shoal-play list 1000 ascii=yes
    see 'list, 1000 dummies:'
    run -2 shoal-play lst 1000
    assert_output list
    run -2 shoal-play list 1000 5
    assert_line 'key=value ... "5"'
}

@test "the menu says who Delamain is, and it can be watched filling the board" {
    play size=10
    see 'Delamain, the computer player, goes for the nearest fruit' 'Strategy: nearest'
    press t
    see 'tries to fill the board' 'Strategy: fill'
    press w + + +
    see 'The board is full. Delamain wins!' 'score 61'
}

@test "an opponent's strategy is saved with the game" {
    play strategy=fill
    see 'Strategy: fill'
    press d Space
    save_as s duel
    assert_equal "$(grep '^player ' duel | paste -sd ,)" 'player human,player computer fill'
}

@test "the editor's cursor shows on a brick" {
    open_terminal 80 24 shoal-play size=12
    see 'One player'
    press e b Right b
    see '▒▒><'
}

@test "an exchange fruit changes nothing for a lone player, who is told so" {
    {
        echo 'shoal map 1'
        printf '%s\n' '############' '#...E......#' '#..........#'{,,,,,,,,} '############'
    } >lone.map
    play load=lone.map seed=1
    see 'One player'
    press 1 Enter
    see 'Game over' 'You hit the boundary. Score 0.' 'Player 1'
    grep -aq 'needs two snakes' output
}
