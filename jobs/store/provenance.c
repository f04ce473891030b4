/* Where results come from. */
#include "jobs/store/provenance.h"

#include <sys/utsname.h>

#include "common/embedded.h"
#include "common/machine.h"
#include "jobs/system/process.h"

/* Sets a name to a text that it then frees; to nothing if that is NULL or blank. */
static void take(struct record *record, const char *name, char *text) {
    if (text && *g_strstrip(text))
        record_set(record, name, text);
    g_free(text);
}

static char *commit_of(const char *folder) {
    const char *const arguments[] = {"git", "describe", "--always", "--dirty", "--abbrev=12", NULL};
    g_autoptr(Process) git = process_run(
        &(struct process_request){.arguments = arguments, .folder = folder, .timeout = 5});
    return process_succeeded(git) ? g_strdup(git->out->str) : NULL;
}

struct record *provenance_of_request(const char *command, const char *sweep,
                                     const char *sweep_folder) {
    struct record *record = record_create();
    take(record, "command", g_utf8_make_valid(command, -1));
    g_autofree char *directory = g_get_current_dir();
    take(record, "directory", g_utf8_make_valid(directory, -1));
    record_set(record, "sweep", sweep);
    take(record, "sweep_commit", commit_of(sweep_folder));
    return record;
}

struct record *provenance_of_machine(void) {
    struct record *record = record_create();
    record_set(record, "host", g_get_host_name());
    take(record, "cpu", machine_cpu());
    take(record, "topology", machine_topology());
    char *governor = NULL;
    g_file_get_contents("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor", &governor, NULL,
                        NULL);
    take(record, "governor", governor ? governor : g_strdup("not exposed"));
    struct utsname kernel = {0};
    uname(&kernel);
    g_autofree char *system = g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME);
    take(record, "system",
         g_strdup_printf("%s, %s %s %s", system ? system : "unknown", kernel.sysname,
                         kernel.release, kernel.machine));
    return record;
}

char *provenance_now(void) {
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    return g_date_time_format(now, "%Y-%m-%dT%H:%M:%SZ");
}

void provenance_start_run(struct record *run) {
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *stamp = g_date_time_format(now, "%Y%m%d-%H%M%S");
    take(run, "run",
         g_strdup_printf("%s-%06d-%08x", stamp, g_date_time_get_microsecond(now), g_random_int()));
    take(run, "started", provenance_now());
    record_set(run, "version", build_info.version);
    record_set(run, "commit", build_info.commit);
    record_set(run, "compiler", build_info.compiler);
    record_set(run, "flags", build_info.flags);
    record_set(run, "mpi", build_info.mpi);
    take(run, "job", g_strdup(g_getenv("SLURM_JOB_ID")));
    take(run, "hosts", g_strdup(g_getenv("SLURM_JOB_NODELIST")));
}
