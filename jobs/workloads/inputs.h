/* What a path of `files` or `watch` stands for: a file, or a folder with all in it. */
#pragma once

#include <glib.h>
#include <sys/stat.h>

struct input {
    char *path;
    struct stat about; /* of what a link leads to */
    int fault;         /* the errno of what cannot be looked at; else 0 */

    /* Of a folder that a link has led back to: its path when it first came. It is not entered. */
    const char *same_as;
};

/* An array of struct input, sorted, with each folder before what is in it. It leaves out results
 * folders, which lie beside the inputs, where a pattern such as * finds them. */
GArray *inputs_walk(const char *root);
