/* Numbers as spreadsheets write them: 0,5 and 1.234,5 and 1 234.5 and 1,5E-03. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Digits, and perhaps a sign, a decimal point and an exponent. */
struct numeral {
    char text[64];
    size_t length;
};

/* Reads the number that the text starts with, with `mark` ('.' or ',') as its decimal mark.
 * Returns what follows it, its "± 0.1" and any blanks, or NULL if there is no number. */
const char *numeral_read(const char *text, char mark, struct numeral *numeral);

/* The seconds in "250 ms", "1m4.5s" or "1:04,5"; NaN for what is none of these. */
double numeral_time(const char *text);

/* Roughly what a number or a time says, before the decimal mark is known; else NaN. */
double numeral_value(const char *text);

enum evidence { EVIDENCE_NONE, EVIDENCE_POINT, EVIDENCE_COMMA, EVIDENCE_AMBIGUOUS };

/* What a text shows of its file's decimal mark. "1,234" is ambiguous. */
enum evidence numeral_evidence(const char *text);

/* The text without blanks around it, no-break spaces included. */
char *trimmed(const char *text);
bool is_blank(const char *text);
