/* Unpacked, a launch's evidence is a line "=== HEADING", and for each output a line
 * "--- LENGTH CUT SOURCE", that many bytes, and a newline. */
#include "common/reading/evidence.h"

#include <fcntl.h>
#include <gio/gio.h>
#include <string.h>
#include <unistd.h>

#define OUTPUT_MARK "--- "
#define CUT_MARK "\n[...]\n"

static void output_clear(struct output *output) {
    g_string_free(output->text, true);
}

GArray *evidence_create(void) {
    GArray *outputs = g_array_new(false, false, sizeof(struct output));
    g_array_set_clear_func(outputs, (GDestroyNotify)output_clear);
    return outputs;
}

static const char *without_dot(const char *path) {
    return g_str_has_prefix(path, "./") ? path + strlen("./") : path;
}

const struct output *evidence_find(const GArray *outputs, const char *source) {
    for (guint i = 0; outputs && i < outputs->len; i++)
        if (g_str_equal(without_dot(g_array_index(outputs, struct output, i).source),
                        without_dot(source)))
            return &g_array_index(outputs, struct output, i);
    return NULL;
}

char *evidence_path(const char *run) {
    return g_strconcat("evidence/", run, ".gz", NULL);
}

/* Appends all of a stream, packed or unpacked. */
static bool convert(GConverter *converter, const char *bytes, size_t length, GString *out) {
    GConverterResult result = G_CONVERTER_CONVERTED;
    for (size_t done = 0; result == G_CONVERTER_CONVERTED;) {
        char block[1 << 16];
        gsize taken = 0, given = 0;
        result = g_converter_convert(converter, bytes + done, length - done, block, sizeof block,
                                     G_CONVERTER_INPUT_AT_END, &taken, &given, NULL);
        g_string_append_len(out, block, (gssize)given);
        done += taken;
    }
    return result == G_CONVERTER_FINISHED;
}

static void add_output(GString *plain, const struct output *output) {
    const GString *text = output->text;
    const bool is_long = text->len > EVIDENCE_MOST_KEPT;
    const size_t end = EVIDENCE_END_KEPT;
    g_string_append_printf(plain, OUTPUT_MARK "%zu %zu %s\n",
                           is_long ? 2 * end + strlen(CUT_MARK) : text->len,
                           is_long ? end : output->cut, output->source);
    g_string_append_len(plain, text->str, (gssize)(is_long ? end : text->len));
    if (is_long)
        g_string_append_len(g_string_append(plain, CUT_MARK), text->str + text->len - end,
                            (gssize)end);
    g_string_append_c(plain, '\n');
}

void evidence_pack(GString *packed, const char *heading, const GArray *outputs) {
    /* A quick level, since the nodes wait meanwhile. Making a compressor outlasts a short log. */
    enum { LEVEL = 3 };
    static GConverter *compressor;
    if (!compressor)
        compressor = G_CONVERTER(g_zlib_compressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP, LEVEL));
    g_autoptr(GString) plain = g_string_new(NULL);
    g_string_printf(plain, "=== %s\n", heading);
    for (guint i = 0; i < outputs->len; i++)
        add_output(plain, &g_array_index(outputs, struct output, i));
    g_converter_reset(compressor);
    convert(compressor, plain->str, plain->len, packed);
}

static GArray *parse(const GString *plain) {
    g_autoptr(GArray) outputs = evidence_create();
    const char *end = plain->str + plain->len;
    for (const char *at = strchr(plain->str, '\n'); at && ++at < end;) {
        if (!g_str_has_prefix(at, OUTPUT_MARK))
            return NULL;
        char *rest = NULL;
        const size_t length = g_ascii_strtoull(at + strlen(OUTPUT_MARK), &rest, 10);
        const size_t cut = g_ascii_strtoull(rest, &rest, 10);
        const char *line_end = strchr(rest, '\n');
        if (!line_end || line_end == rest || length >= (size_t)(end - line_end - 1))
            return NULL;
        g_autofree char *source = g_strndup(rest + 1, (size_t)(line_end - rest - 1));
        const struct output output = {g_intern_string(source),
                                      g_string_new_len(line_end + 1, (gssize)length), cut};
        g_array_append_val(outputs, output);
        at = line_end + 1 + length;
    }
    return g_steal_pointer(&outputs);
}

GArray *evidence_read(const char *path, uint64_t offset, uint64_t length) {
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return NULL;
    g_autofree char *packed = g_try_malloc(length);
    const bool is_there = packed && pread(file, packed, length, (off_t)offset) == (ssize_t)length;
    close(file);
    g_autoptr(GZlibDecompressor) decompressor =
        g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP);
    g_autoptr(GString) plain = g_string_new(NULL);
    return is_there && convert(G_CONVERTER(decompressor), packed, length, plain) ? parse(plain)
                                                                                 : NULL;
}
