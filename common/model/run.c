/* A run, as files hold it. */
#include "common/model/run.h"

// clang-format off
#define ROW(member) {#member, .field = FIELD(struct run, member)}
// clang-format on

static const struct option_spec run_fields[] = {
    {"run", .field = FIELD(struct run, id)},
    ROW(started),
    ROW(command),
    ROW(directory),
    ROW(sweep),
    ROW(sweep_commit),
    ROW(launcher_setting),
    ROW(partition_setting),
    ROW(constraint),
    ROW(build_setting),
    ROW(time_setting),
    ROW(time_allowed),
    ROW(host),
    ROW(cpu),
    ROW(topology),
    ROW(governor),
    ROW(system),
    ROW(job),
    ROW(hosts),
    ROW(partition),
    ROW(batch_of),
    ROW(version),
    ROW(commit),
    ROW(compiler),
    ROW(flags),
    ROW(mpi),
    {0},
};

struct record *run_to_record(const struct run *run) {
    struct record *fields = record_create();
    for (const struct option_spec *spec = run_fields; spec->name; spec++)
        if (option_load(spec, run))
            record_set(fields, spec->name, option_load(spec, run));
    return fields;
}

void run_read(struct run *run, const struct record *fields) {
    for (const struct option_spec *spec = run_fields; spec->name; spec++)
        if (record_get(fields, spec->name))
            option_store(spec, record_get(fields, spec->name), run);
}
