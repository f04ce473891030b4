/* A copy's name starts with its digest, by which manifests.csv names it. */
#include "jobs/store/kept_inputs.h"

#include <string.h>
#include <sys/stat.h>

#include "common/error.h"
#include "common/files.h"
#include "common/number.h"
#include "common/trace.h"
#include "jobs/system/copy.h"

enum { LARGEST_FILE = 1 << 20, MOST_OF_A_RUN = 64 << 20 };

/* A hidden file, such as .env, may hold secrets. */
static bool is_wanted(const struct manifest_entry *entry, struct stat *about) {
    return !trace_is_system(entry->path) && strrchr(entry->path, '/')[1] != '.' &&
           stat(entry->path, about) == 0 && about->st_size <= LARGEST_FILE &&
           !files_is_compiled(entry->path);
}

static void keep(struct kept_inputs *kept, const struct manifest_entry *entry,
                 const char *results) {
    struct stat about;
    g_autofree char *target = g_strdup_printf("%s/" KEPT_INPUTS_FOLDER "/%.8s-%.200s", results,
                                              entry->value, strrchr(entry->path, '/') + 1);
    if (kept->bytes > MOST_OF_A_RUN || !is_wanted(entry, &about) || files_exist(target) ||
        digest_of_file(entry->path, DIGEST_WHOLE) != entry->value)
        return;
    g_autoptr(GError) error = NULL;
    if (!copy_file(entry->path, target, &error))
        message("%s", error->message);
    if ((kept->bytes += (size_t)about.st_size) > MOST_OF_A_RUN)
        message("The results keep no further inputs of this run, as they have %s of them.",
                number_bytes(MOST_OF_A_RUN).text);
}

void kept_inputs_add(struct kept_inputs *kept, const struct manifest *manifest,
                     const char *results) {
    for (guint i = 0; i < manifest->entries->len; i++) {
        const struct manifest_entry *entry = manifest->entries->pdata[i];
        if ((entry->kind == ENTRY_INPUT || entry->kind == ENTRY_PROGRAM) && entry->path &&
            g_hash_table_add(kept->seen, (char *)entry->value))
            keep(kept, entry, results);
    }
}
