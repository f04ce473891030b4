/* shoal-supervisor, which starts the programs of a sweep: see jobs/system/supervisor.h. */
#include <sys/stat.h>
#include <unistd.h>

#include "common/error.h"
#include "jobs/system/supervisor.h"

int main(int argc, G_GNUC_UNUSED char **argv) {
    struct stat input;
    if (argc > 1 || fstat(STDIN_FILENO, &input) != 0 || !S_ISSOCK(input.st_mode)) {
        message(SUPERVISOR_PROGRAM " is started by `shoal run`, and has no use on its own.");
        return EXIT_BAD_INPUT;
    }
    supervisor_serve(STDIN_FILENO);
    return EXIT_FINE;
}
