/* Text broken between words, so that it fits a window. */
#pragma once

#include <glib.h>
#include <stdio.h>

enum { WRAP_WIDTH = 80 };

/* Prints `head` as it is, then the text and a line break. The text's further lines start at the
 * column `margin`. A word that is longer than a line stays whole. */
void wrap_print(FILE *out, const char *head, const char *text, size_t margin, size_t width);

/* The width of the terminal that `out` is. For a file or pipe there is no limit, so that each
 * message stays one line for grep. */
size_t wrap_width_of(FILE *out);

/* The width of a character, in digits. */
typedef double character_width(gunichar c);

double screen_width(gunichar c);

double width_of(const char *text, character_width *measure);

/* Of the widest piece that lines_of would rather not break. */
double widest_word(const char *text, character_width *measure);

/* None if the text is empty. A word that is wider than a line is cut. */
GStrv lines_of(const char *text, double width, character_width *measure);
