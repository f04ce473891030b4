/* Where results come from. */
#include "jobs/store/provenance.h"

#include <sys/utsname.h>

#include "common/embedded.h"
#include "common/machine.h"
#include "jobs/system/process.h"

/* Frees a text and gives its interned twin, or NULL if it is blank. */
static const char *take(char *text) {
    const char *interned = text && *g_strstrip(text) ? g_intern_string(text) : NULL;
    g_free(text);
    return interned;
}

static char *commit_of(const char *folder) {
    const char *const arguments[] = {"git", "describe", "--always", "--dirty", "--abbrev=12", NULL};
    g_autoptr(Process) git = process_run(
        &(struct process_request){.arguments = arguments, .folder = folder, .timeout = 5});
    return process_succeeded(git) ? g_strdup(git->out->str) : NULL;
}

void provenance_of_request(struct run *run, const char *command, const char *sweep_folder) {
    g_autofree char *directory = g_get_current_dir();
    run->command = take(g_utf8_make_valid(command, -1));
    run->directory = take(g_utf8_make_valid(directory, -1));
    run->sweep_commit = take(commit_of(sweep_folder));
}

void provenance_of_machine(struct run *run) {
    run->host = g_intern_string(g_get_host_name());
    run->cpu = take(machine_cpu());
    run->topology = take(machine_topology());
    char *governor = NULL;
    g_file_get_contents("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor", &governor, NULL,
                        NULL);
    run->governor = take(governor ? governor : g_strdup("not exposed"));
    struct utsname kernel = {0};
    uname(&kernel);
    g_autofree char *system = g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME);
    run->system = take(g_strdup_printf("%s, %s %s %s", system ? system : "unknown", kernel.sysname,
                                       kernel.release, kernel.machine));
}

const char *provenance_now(void) {
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    return take(g_date_time_format(now, "%Y-%m-%dT%H:%M:%SZ"));
}

void provenance_start_run(struct run *run, const struct allocation *allocation) {
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *stamp = g_date_time_format(now, "%Y%m%d-%H%M%S");
    run->id = take(
        g_strdup_printf("%s-%06d-%08x", stamp, g_date_time_get_microsecond(now), g_random_int()));
    run->started = provenance_now();
    run->version = g_intern_string(build_info.version);
    run->commit = g_intern_string(build_info.commit);
    run->compiler = g_intern_string(build_info.compiler);
    run->flags = g_intern_string(build_info.flags);
    run->mpi = g_intern_string(build_info.mpi);
    run->job = g_intern_string(allocation->job);
    run->hosts = g_intern_string(allocation->hosts);
}
