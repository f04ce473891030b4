/* The nodes of a parsed expression. Only this folder looks inside. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum node_kind {
    NODE_NUMBER,
    NODE_NAME,
    NODE_WORD, /* a side of a comparison that has no blanks; its operand reads it as arithmetic */
    NODE_CALL,
    NODE_CHAIN, /* operands, each with the `sign` that joins it to those before */
    NODE_COMPARISON,
    NODE_AND,
    NODE_OR,
};

struct function {
    const char *name;
    long double (*of_one)(long double);
    long double (*of_several)(long double, long double);
};

struct expression {
    enum node_kind kind;
    GPtrArray *operands; /* struct expression */
    char sign;           /* + - * / ^ */
    long double number;  /* holds any count exactly */
    char *text;
    const struct function *function;
    bool less, equal, greater; /* the outcomes that make a comparison true */
};

/* A count, such as 64Ki, or a real. */
bool tree_read_number(const char *text, long double *number);
