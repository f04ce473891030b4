/* What the stages share. */
#include "jobs/launch/stage.h"

#include "common/error.h"
#include "common/files.h"
#include "jobs/system/spawn.h"

#include <math.h>

const char *attempt_scratch(struct attempt *attempt, const char *name) {
    g_autofree char *output = results_output_folder(attempt->folder->results, attempt->point);
    g_autofree char *path = g_strdup_printf("%s/%s-%u", output, name, attempt->launch->round);
    guint index = attempt->scratch->len;
    if (!g_ptr_array_find_with_equal_func(attempt->scratch, path, g_str_equal, &index)) {
        files_remove_tree(path); /* of a launch that never finished */
        g_ptr_array_add(attempt->scratch, g_steal_pointer(&path));
    }
    return attempt->scratch->pdata[index];
}

bool attempt_execute(struct attempt *attempt, char **words, struct process_request request,
                     GError **error) {
    request.arguments = (const char *const *)words;
    request.environment = (const char *const *)attempt->environment;
    request.folder = attempt->invocation.workdir;
    request.timeout = fmin(attempt->point->keys.timeout, attempt->time_left);
    process_destroy(attempt->process);
    g_free(attempt->command_line);
    attempt->process = process_run(&request);
    attempt->command_line = spawn_join_words(request.arguments);
    attempt->launch->elapsed += attempt->process->seconds;
    attempt->time_left = fmax(attempt->time_left - attempt->process->seconds, 1e-3);
    g_strfreev(words);
    if (process_succeeded(attempt->process))
        return true;
    g_autofree char *cause = process_cause(attempt->process);
    return failure(error, "%s", cause);
}
