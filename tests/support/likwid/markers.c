/* A STAND-IN for LIKWID's marker API that only notes each call, and the CPU that it came from. */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

/* NOLINTBEGIN(readability-identifier-naming): the names are LIKWID's. */
void likwid_markerInit(void);
void likwid_markerThreadInit(void);
void likwid_markerClose(void);
int likwid_markerRegisterRegion(const char *region);
int likwid_markerStartRegion(const char *region);
int likwid_markerStopRegion(const char *region);
/* NOLINTEND(readability-identifier-naming) */

static int note(const char *call, const char *region) {
    const char *path = getenv("LIKWID_FILEPATH");
    FILE *log = path ? fopen(path, "a") : NULL;
    if (!log)
        abort();
    fprintf(log, "%s %s %d\n", call, region, sched_getcpu());
    return fclose(log);
}

void likwid_markerInit(void) {
    note("init", "-");
}

void likwid_markerThreadInit(void) {}

void likwid_markerClose(void) {
    note("close", "-");
}

int likwid_markerRegisterRegion(const char *region) {
    return note("register", region);
}

int likwid_markerStartRegion(const char *region) {
    return note("start", region);
}

int likwid_markerStopRegion(const char *region) {
    return note("stop", region);
}
