/* Looks up the files that the build embeds. */
#include "common/embedded.h"

#include <string.h>

const char *embedded_text(const char *path) {
    for (const struct embedded_file *file = embedded_files; file->path; file++)
        if (strcmp(file->path, path) == 0)
            return file->text;
    return NULL;
}
