/* check-claims REPORT.md...: exits 1 if a finding's figure is not in the tables that it cites. */
#include "tests/support/claims.h"

#include <glib.h>

int main(int argc, char **argv) {
    int status = 0;
    for (int i = 1; i < argc; i++) {
        g_autofree char *markdown = NULL;
        g_autofree char *fault =
            g_file_get_contents(argv[i], &markdown, NULL, NULL) ? claims_check(markdown) : NULL;
        if (fault)
            g_printerr("%s: %s\n", argv[i], fault);
        status |= fault != NULL;
    }
    return status;
}
