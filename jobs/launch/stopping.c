/* Watches the steps of a running program. It only decides where the output ends: the launch is then
 * read like any other. */
#include "jobs/launch/stopping.h"

#include "common/reading/extract.h"
#include "common/reading/repetitions.h"
#include "common/text.h"
#include "jobs/workloads/result_files.h"

#include <string.h>

/* A stream or a file in which steps may appear. */
struct source {
    const char *from;
    GArray *steps;   /* double */
    size_t tried;    /* for repetitions_needed */
    size_t searched; /* bytes, to the end of the last step's line */
    size_t seen;     /* bytes at the last look */
    GString *file;   /* as it was then; NULL for a stream */
};

struct stopping {
    const struct keys *keys;
    const struct invocation *invocation;
    struct source sources[2]; /* without `from`, stderr counts as long as stdout has no step */
    GArray *outputs;
};

bool stopping_applies(const struct keys *keys, enum launch_kind kind) {
    return kind == LAUNCH_ROUND && keys->command && keys_has(keys, &keys->stop_after);
}

struct stopping *stopping_create(const struct keys *keys, const struct invocation *invocation) {
    if (!stopping_applies(keys, invocation->kind))
        return NULL;
    const char *from = keys_member(keys, FAMILY_FROM, METRIC_TIME);
    struct stopping *stopping = g_new(struct stopping, 1);
    *stopping = (struct stopping){
        keys, invocation,
        .sources = {
            {from ? from : FROM_STDOUT, .steps = g_array_new(false, false, sizeof(double))},
            {from ? NULL : FROM_STDERR, .steps = g_array_new(false, false, sizeof(double))}}};
    return stopping;
}

void stopping_destroy(struct stopping *stopping) {
    if (!stopping)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(stopping->sources); i++) {
        g_array_unref(stopping->sources[i].steps);
        if (stopping->sources[i].file)
            g_string_free(stopping->sources[i].file, true);
    }
    g_clear_pointer(&stopping->outputs, g_array_unref);
    g_free(stopping);
}

static const GString *stream_of(const struct process *process, const char *from) {
    return g_str_equal(from, FROM_STDOUT)   ? process->out
           : g_str_equal(from, FROM_STDERR) ? process->err
                                            : NULL;
}

/* A program may write its file anew, and the files of a pattern do not only grow at the end. */
static const GString *read_again(const struct stopping *stopping, struct source *source) {
    g_autoptr(GString) earlier = source->file;
    source->file = result_files_peek(source->from, stopping->keys, stopping->invocation);
    if (earlier && (source->file->len < source->seen ||
                    memcmp(source->file->str, earlier->str, source->seen) != 0)) {
        g_array_set_size(source->steps, 0);
        source->tried = source->searched = source->seen = 0;
    }
    return source->file;
}

/* Searches only what follows the last step. Returns the length of the text up to the step that
 * meets `stop_after`, or 0. A match that is no time is met again at each look, so the launch runs
 * to its end, and a mended regex can then read it. */
static size_t find_end(const struct keys *keys, struct source *source, const GString *text) {
    const size_t whole = text_whole_lines(text->str, text->len), start = source->searched;
    if (whole <= source->seen)
        return 0;
    source->seen = whole;
    g_autoptr(GString) news = g_string_new_len(text->str + start, (gssize)(whole - start));
    g_autoptr(GArray) ends = g_array_new(false, false, sizeof(size_t));
    g_autoptr(GArray) steps = extract_steps(keys, news, ends);
    if (!steps || steps->len == 0)
        return 0;
    const size_t known = source->steps->len;
    g_array_append_vals(source->steps, steps->data, steps->len);
    const size_t needed = repetitions_needed(keys, source->steps, &source->tried);
    size_t end = g_array_index(ends, size_t, (needed ? needed : source->steps->len) - known - 1);
    while (end < news->len && text_whole_lines(news->str + MAX(end, 1) - 1, 1) == 0)
        end++;
    source->searched = start + end;
    return needed ? source->searched : 0;
}

static void add_output(struct stopping *stopping, const struct process *process, const char *from) {
    if (!from || evidence_find(stopping->outputs, from))
        return;
    const GString *stream = stream_of(process, from);
    const struct output output = {
        g_intern_string(from),
        stream ? g_string_new_len(stream->str, (gssize)text_whole_lines(stream->str, stream->len))
               : result_files_peek(from, stopping->keys, stopping->invocation),
        stream == process->out   ? process->out_cut
        : stream == process->err ? process->err_cut
                                 : 0};
    g_array_append_val(stopping->outputs, output);
}

/* What the program writes while it shuts down must not count, so its outputs are taken now. */
static void take_outputs(struct stopping *stopping, const struct process *process,
                         struct source *source, size_t end) {
    stopping->outputs = evidence_create();
    if (source->file)
        g_array_append_vals(
            stopping->outputs,
            &(struct output){g_intern_string(source->from), g_steal_pointer(&source->file), 0}, 1);
    add_output(stopping, process, FROM_STDOUT);
    add_output(stopping, process, FROM_STDERR);
    add_output(stopping, process, stopping->keys->from);
    for (struct key key = {0}; keys_next_in(stopping->keys, FAMILY_FROM, &key);)
        add_output(stopping, process, key.text);
    g_string_truncate(evidence_find(stopping->outputs, source->from)->text, end);
}

bool stopping_is_enough(const struct process *process, void *watcher) {
    struct stopping *stopping = watcher;
    for (size_t i = 0; i < G_N_ELEMENTS(stopping->sources) && stopping->sources[i].from; i++) {
        struct source *source = &stopping->sources[i];
        const GString *stream = stream_of(process, source->from);
        if (stream && (stream == process->out ? process->out_cut : process->err_cut))
            return false;
        const size_t end =
            find_end(stopping->keys, source, stream ? stream : read_again(stopping, source));
        if (end)
            take_outputs(stopping, process, source, end);
        if (source->steps->len)
            return end;
    }
    return false;
}

GArray *stopping_take_outputs(struct stopping *stopping) {
    return g_steal_pointer(&stopping->outputs);
}
