/* Signals that must not leave the terminal in ncurses' modes. */
#pragma once

#include <stdbool.h>

/* Before ncurses starts: notes the terminal's modes and catches the signals. */
void rescue_install(void);

/* Once it has: learns the codes that leave the screen. */
void rescue_arm(void);

/* After the terminal was restored in the ordinary way. */
void rescue_disarm(void);

/* The signal that asked the program to stop, or 0. */
int rescue_stop_signal(void);

/* Whether the program has come back from the background since the last call. */
bool rescue_take_continued(void);

/* Ends the program as the signal would have. */
void rescue_die_by(int number);

/* Terminfo's mouse mode reports only clicks. This one also reports moves with a button held. */
#define MOUSE_DRAGS_ON "\033[?1002h"
#define MOUSE_DRAGS_OFF "\033[?1002l"
