#include "drivers/rank/profile/output.h"

#include "drivers/rank/profile/interpose.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

static char path[PATH_MAX];
static pid_t process; /* a forked child inherits the totals, and must not report them again */
static int64_t timeout = INT32_MAX;

/* In a launch with ranks only MPI is of interest, not the scripts and tools on each node. */
static bool writes_at_exit;
static _Atomic bool has_openmp;

bool output_is_wanted(void) {
    return path[0];
}

int64_t output_timeout(void) {
    return timeout;
}

/* Trouble with the file is not the program's: Shoal finds it missing or cut, and says so. */
static FILE *begin_event(const char *event) {
    FILE *file = getpid() == process ? fopen(path, "ae") : NULL;
    if (file) {
        flock(fileno(file), LOCK_EX);
        fprintf(file, "event=%s,process=%jd", event, (intmax_t)process);
    }
    return file;
}

static void write_text(FILE *file, const char *name, const char *text) {
    fprintf(file, ",\"%s=", name);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', file);
        fputc(*text, file);
    }
    fputc('"', file);
}

static void write_event(const char *event, const char *name, const char *text) {
    const int number = errno;
    FILE *file = begin_event(event);
    if (file) {
        write_text(file, name, text);
        fputc('\n', file);
        fclose(file);
    }
    errno = number;
}

void output_start_openmp(void) {
    if (writes_at_exit && !has_openmp && !atomic_exchange(&has_openmp, true))
        write_event("start", "model", "openmp");
}

void output_start_mpi(bool is_first_rank) {
    writes_at_exit = false;
    if (is_first_rank)
        write_event("start", "model", "mpi");
}

void output_blind(const char *cause) {
    write_event("blind", "cause", cause);
}

static void write_site(FILE *file, const struct program_totals *program, const struct site *site) {
    const struct code_place place = sites_place(program->sites, site);
    fprintf(file,
            "event=site,function=%s,calls=%" PRId64 ",nanoseconds=%" PRId64 ",bytes=%" PRId64
            ",address=%" PRIu64,
            place.function == FUNCTION_REGION || !program->functions
                ? "omp parallel"
                : program->functions[place.function],
            site->calls, site->time, site->bytes, place.address);
    if (place.object)
        write_text(file, "object", place.object);
    fputc('\n', file);
}

void output_program(const struct program_totals *program) {
    FILE *file = begin_event("program");
    if (!file)
        return;
    write_text(file, "name", program_invocation_short_name);
    fprintf(file, ",model=%s,ranks=%zu\n",
            program->functions ? "mpi"
            : has_openmp       ? "openmp"
                               : "none",
            program->ranks);
    for (const struct totals *rank = program->totals; rank < program->totals + program->ranks;
         rank++)
        fprintf(file,
                "event=rank,span=%" PRId64 ",mpi_outside=%" PRId64 ",mpi_inside=%" PRId64
                ",regions=%" PRId64 ",teams=%" PRId64 ",useful=%" PRId64 ",other_cpu=%" PRId64
                ",other_mpi=%" PRId64 ",controlled=%" PRId64 ",threads=%" PRId64
                ",repetitions=%" PRId64 ",obscure=%" PRId64 "\n",
                rank->span, rank->mpi_outside, rank->mpi_inside, rank->regions, rank->teams,
                rank->useful, rank->other_cpu, rank->other_mpi, rank->is_controlled, rank->threads,
                rank->repetitions, rank->is_obscure);
    for (size_t i = 0; program->sites && i < SITE_SLOTS + MAX_FUNCTIONS; i++)
        if (program->sites->slots[i].calls)
            write_site(file, program, &program->sites->slots[i]);
    fputs("event=end\n", file);
    fclose(file);
}

__attribute__((constructor)) static void begin_process(void) {
    const char *file = getenv("SHOAL_PROFILE");
    const char *seconds = getenv("SHOAL_PROFILE_TIMEOUT");
    if (!file)
        return;
    snprintf(path, sizeof path, "%s", file);
    process = getpid();
    writes_at_exit = !getenv("SHOAL_PROFILE_RANKS");
    if (seconds)
        timeout = strtol(seconds, NULL, 10);
    const int number = errno;
    ticks_start();
    timers_begin();
    errno = number;
}

__attribute__((destructor)) static void end_process(void) {
    if (!writes_at_exit || getpid() != process)
        return;
    const struct totals totals = timers_finish();
    output_program(
        &(struct program_totals){1, &totals, .sites = has_openmp ? sites_locate_own() : NULL});
}

/* AddressSanitizer would refuse to start behind a preloaded library, for fear of one that replaces
 * malloc. */
EXPORTED const char *asan_options(void) __asm__("__asan_default_options");
const char *asan_options(void) {
    return "verify_asan_link_order=0";
}
