/* What this process may use of the machine that it runs on. */
#include "common/machine.h"

#include <glib.h>
#include <hwloc.h>
#include <math.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/utsname.h>

#include "common/number.h"

/* The rest of the first line that starts with `name`, from a file of "name: value" lines. */
static char *read_field(const char *path, const char *name) {
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return NULL;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        if (g_str_has_prefix(*line, name)) {
            const char *value = *line + strlen(name);
            return g_strdup(value + strspn(value, " \t:"));
        }
    }
    return NULL;
}

static double read_limit(const char *path, const char *name) {
    g_autofree char *text = read_field(path, name);
    return text && g_ascii_isdigit(*text) ? g_ascii_strtod(text, NULL) : INFINITY;
}

typedef double cgroup_reader(const char *folder);

/* The tightest limit on the way from a cgroup to the root. */
static double cgroup_limit(const char *mount, const char *group, cgroup_reader *limit_in) {
    double limit = INFINITY;
    g_autofree char *folder = g_strconcat(mount, group, NULL);
    for (char *cut = folder + strlen(folder); cut >= folder + strlen(mount);
         cut = strrchr(folder, '/')) {
        *cut = '\0';
        limit = fmin(limit, limit_in(folder));
    }
    return limit;
}

/* A line is ID:CONTROLLERS:GROUP. Version 2 names no controller, and has one mount for all. */
static double cgroups_limit(const char *controller, cgroup_reader *limit_in) {
    g_autofree char *text = NULL;
    g_auto(GStrv) lines = g_strsplit(
        g_file_get_contents("/proc/self/cgroup", &text, NULL, NULL) ? text : "", "\n", -1);
    double limit = INFINITY;
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, ":", 3);
        if (g_strv_length(fields) < 3)
            continue;
        g_auto(GStrv) controllers = g_strsplit(fields[1], ",", -1);
        g_autofree char *mount =
            g_build_filename("/sys/fs/cgroup", *controllers ? controller : NULL, NULL);
        if (!*controllers || g_strv_contains((const char *const *)controllers, controller))
            limit = fmin(limit, cgroup_limit(mount, fields[2], limit_in));
    }
    return limit;
}

static double memory_in(const char *folder) {
    g_autofree char *new = g_build_filename(folder, "memory.max", NULL);
    g_autofree char *old = g_build_filename(folder, "memory.limit_in_bytes", NULL);
    return fmin(read_limit(new, ""), read_limit(old, ""));
}

/* Version 2 writes "QUOTA PERIOD" into one file. No limit is "max" there, and -1 in version 1. */
static double cpus_in(const char *folder) {
    g_autofree char *both = g_build_filename(folder, "cpu.max", NULL);
    g_autofree char *text = read_field(both, "");
    char *rest = NULL;
    if (text && g_ascii_isdigit(*text)) {
        const double microseconds = g_ascii_strtod(text, &rest);
        return microseconds / g_ascii_strtod(rest, NULL);
    }
    g_autofree char *quota = g_build_filename(folder, "cpu.cfs_quota_us", NULL);
    g_autofree char *period = g_build_filename(folder, "cpu.cfs_period_us", NULL);
    const double microseconds = read_limit(quota, "");
    return isinf(microseconds) ? INFINITY : microseconds / read_limit(period, "");
}

double machine_cpu_quota(void) {
    return cgroups_limit("cpu", cpus_in);
}

double machine_memory(void) {
    double bytes = fmin(read_limit("/proc/meminfo", "MemAvailable") * 1024,
                        cgroups_limit("memory", memory_in));
    struct rlimit space;
    if (getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY)
        bytes = fmin(bytes, (double)space.rlim_cur);
    return bytes;
}

static hwloc_topology_t load_topology(void) {
    hwloc_topology_t topology = NULL;
    if (hwloc_topology_init(&topology) != 0 || hwloc_topology_load(topology) != 0)
        g_error("hwloc cannot read this machine's topology");
    return topology;
}

struct machine_cpus machine_cpus(void) {
    hwloc_topology_t topology = load_topology();
    hwloc_cpuset_t ours = hwloc_bitmap_alloc();
    if (hwloc_get_cpubind(topology, ours, HWLOC_CPUBIND_PROCESS) == 0)
        hwloc_topology_restrict(topology, ours, 0);
    const int threads = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PU);
    const int cores = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_CORE);
    const double most =
        hwloc_topology_is_thissystem(topology) ? fmax(machine_cpu_quota(), 1) : INFINITY;
    const struct machine_cpus cpus = {.cores = (uint32_t)fmin(cores > 0 ? cores : threads, most),
                                      .threads = (uint32_t)fmin(threads, most),
                                      .has_slow_cores = hwloc_cpukinds_get_nr(topology, 0) > 1};
    hwloc_bitmap_free(ours);
    hwloc_topology_destroy(topology);
    return cpus;
}

char *machine_cpu(void) {
    char *model = read_field("/proc/cpuinfo", "model name");
    if (model)
        return model;
    /* Arm names a CPU by number. */
    g_autofree char *part = read_field("/proc/cpuinfo", "CPU part");
    struct utsname system;
    return g_strjoin(" part ", uname(&system) == 0 ? system.machine : "unknown", part, NULL);
}

char *machine_topology(void) {
    static const struct {
        hwloc_obj_type_t type;
        const char *name;
    } parts[] = {{HWLOC_OBJ_PACKAGE, "package"}, {HWLOC_OBJ_NUMANODE, "NUMA node"},
                 {HWLOC_OBJ_CORE, "core"},       {HWLOC_OBJ_PU, "hardware thread"},
                 {HWLOC_OBJ_L1CACHE, "L1"},      {HWLOC_OBJ_L2CACHE, "L2"},
                 {HWLOC_OBJ_L3CACHE, "L3"}};
    hwloc_topology_t topology = load_topology();
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        const struct hwloc_obj *first = hwloc_get_obj_by_type(topology, parts[i].type, 0);
        const int count = hwloc_get_nbobjs_by_type(topology, parts[i].type);
        if (first && hwloc_obj_type_is_cache(parts[i].type))
            g_string_append_printf(text, "%d %s of %s, ", count, parts[i].name,
                                   number_bytes((double)first->attr->cache.size).text);
        else if (first)
            g_string_append_printf(text, "%d %s%s, ", count, parts[i].name, count == 1 ? "" : "s");
    }
    g_string_append_printf(text, "%s of memory",
                           number_bytes((double)hwloc_get_root_obj(topology)->total_memory).text);
    hwloc_topology_destroy(topology);
    return g_string_free(text, false);
}
