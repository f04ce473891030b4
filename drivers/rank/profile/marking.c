#include "drivers/rank/profile/marking.h"

#include "drivers/rank/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static struct marks *marks = MAP_FAILED;

/* In a container the path may lead to another process's file, so its size must be right. */
void marking_open(void) {
    const int number = errno;
    const char *path = marks == MAP_FAILED ? getenv(MARKS_VARIABLE) : NULL;
    struct stat status;
    const int file = path && stat(path, &status) == 0 && status.st_size == sizeof *marks
                         ? open(path, O_RDWR | O_CLOEXEC)
                         : -1;
    if (file >= 0) {
        marks = mmap(NULL, sizeof *marks, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        close(file);
    }
    errno = number;
}

void marking_add(enum mark_kind kind) {
    if (marks == MAP_FAILED)
        return;
    marks->ring[marks->count % MARKS_KEPT] = (struct mark){clock_nanoseconds(), kind};
    marks->count++;
}
