/* The width of text, and text broken into lines of a width. */
#pragma once

#include <glib.h>

/* The width of a character, in digits. */
typedef double character_width(gunichar c);

double screen_width(gunichar c);

/* In LaTeX's standard font, and rather too much than too little. */
double type_width(gunichar c);

double width_of(const char *text, character_width *measure);

/* Of the widest piece that lines_of would rather not break. */
double widest_word(const char *text, character_width *measure);

/* None if the text is empty. A word that is wider than a line is cut. */
GStrv lines_of(const char *text, double width, character_width *measure);
