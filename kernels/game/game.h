/* The snake game, for its users and its variants. Each file beside this one is a way to search. */
#pragma once

#include "kernels/game/engine/engine.h"
