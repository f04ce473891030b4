/* Text as people save and type it. */
#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/error.h"
#include "common/files.h"
#include "common/number.h"

static bool starts_with(const char *bytes, size_t length, const char *mark) {
    return length >= strlen(mark) && memcmp(bytes, mark, strlen(mark)) == 0;
}

/* Without a mark, UTF-16 shows in the zero half of its first character. */
static const char *wide_encoding(const char *bytes, size_t length) {
    if (length < 2)
        return NULL;
    if (starts_with(bytes, length, "\xFF\xFE") || (bytes[0] && !bytes[1]))
        return "UTF-16LE";
    if (starts_with(bytes, length, "\xFE\xFF") || (!bytes[0] && bytes[1]))
        return "UTF-16BE";
    return NULL;
}

static size_t line_of(const char *text, const char *place) {
    size_t line = 1;
    for (; text < place; text++)
        line += *text == '\n';
    return line;
}

char *text_decode(const char *name, const char *bytes, size_t length, GError **error) {
    static const char mark[] = "\xEF\xBB\xBF";
    const char *encoding = wide_encoding(bytes, length);
    const char *invalid = NULL;
    if (!encoding && !g_utf8_validate_len(bytes, length, &invalid)) {
        if (memchr(bytes, 0, length) || starts_with(bytes, length, mark)) {
            bad_input(error, "%s:%zu: this is not text, or it is damaged; save it as UTF-8", name,
                      line_of(bytes, invalid));
            return NULL;
        }
        encoding = "WINDOWS-1252";
    }
    char *text = encoding ? g_convert(bytes, (gssize)length, "UTF-8", encoding, NULL, &length, NULL)
                          : g_strndup(length ? bytes : "", length);
    if (!text || strlen(text) != length) {
        g_free(text);
        bad_input(error, "%s: this is neither UTF-8 nor %s; save it as UTF-8", name, encoding);
        return NULL;
    }
    if (encoding && invalid)
        message("%s:%zu: not UTF-8; reading the file as Windows-1252", name,
                line_of(bytes, invalid));
    if (starts_with(text, length, mark))
        memmove(text, text + strlen(mark), length - strlen(mark) + 1);
    return text;
}

char *text_read_file(const char *path, uint64_t limit, GError **error) {
    FILE *file = fopen(path, "rbe");
    if (!file) {
        bad_input(error, "%s: %s", path, g_strerror(errno));
        return NULL;
    }
    struct stat about;
    bool too_large = fstat(fileno(file), &about) == 0 && (uint64_t)about.st_size > limit;
    g_autoptr(GString) bytes = g_string_new(NULL);
    char block[1 << 16];
    for (size_t got = sizeof block; got == sizeof block && !too_large;) {
        got = fread(block, 1, sizeof block, file);
        g_string_append_len(bytes, block, (gssize)got);
        too_large = bytes->len > limit;
    }
    const int cause = ferror(file) ? errno : 0;
    fclose(file);
    if (cause)
        bad_input(error, "%s: %s", path, g_strerror(cause));
    else if (too_large)
        bad_input(error, "%s: larger than the limit of %s", path, number_bytes((double)limit).text);
    else
        return text_decode(path, bytes->str, bytes->len, error);
    return NULL;
}

/* As g_file_set_contents, which leaves its draft behind on a full disk and hides the cause. A file
 * that replaces another is flushed first, so that a crash cannot lose both. */
bool text_write_file(const char *path, const char *text, size_t length, GError **error) {
    g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);
    const int file = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0666);
    if (file < 0)
        return files_fail(error, "cannot write", path);
    bool written = (files_append(file, &(GString){(char *)text, length, length}) &&
                    (access(path, F_OK) != 0 || fsync(file) == 0 || errno == EINVAL)) ||
                   files_fail(error, "cannot write", path);
    if ((close(file) != 0 || (written && rename(draft, path) != 0)) && written)
        written = files_fail(error, "cannot write", path);
    if (!written)
        unlink(draft);
    return written;
}

enum { LONGEST_WORD = 48 };

/* Edits from one word to the other, ignoring case; swapping neighbours is one edit. */
static size_t distance(const char *a, const char *b) {
    const size_t rows = strnlen(a, LONGEST_WORD), columns = strnlen(b, LONGEST_WORD);
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            const bool differ = g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]);
            cost[i][j] = MIN(cost[i - 1][j - 1] + differ, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

char *text_suggest(const char *word, const char *const *candidates) {
    enum { FEW = 12 };
    const char *nearest = NULL;
    size_t count = 0, least = SIZE_MAX;
    for (; candidates[count]; count++) {
        const size_t edits = distance(word, candidates[count]);
        if (edits < least) {
            least = edits;
            nearest = candidates[count];
        }
    }
    const bool is_near = least <= MAX(strlen(word), 3) / 2;
    if (nearest && (is_near || count > FEW))
        return g_strdup_printf(is_near ? "; did you mean \"%s\"?" : "; the nearest is \"%s\"",
                               nearest);
    GString *all = g_string_new(NULL);
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(all, "%s %s", i ? "," : "; choose from", candidates[i]);
    return g_string_free(all, false);
}

char *text_one_line(const char *text) {
    GString *line = g_string_sized_new(strlen(text));
    for (const char *at = text; *at; at++) {
        if (*at == '\n')
            g_string_append(line, "\\n");
        else if (g_ascii_iscntrl(*at))
            g_string_append_printf(line, "\\x%02x", (unsigned)*at);
        else
            g_string_append_c(line, *at);
    }
    return g_string_free(line, false);
}

char *text_list(const GPtrArray *texts, size_t most) {
    GString *list = g_string_new(NULL);
    size_t shown = MIN(texts->len, most);
    for (size_t i = 0; i < shown; i++) {
        if (i > 0)
            g_string_append(list, i + 1 == texts->len ? " and " : ", ");
        g_string_append(list, texts->pdata[i]);
    }
    if (shown < texts->len)
        g_string_append_printf(list, " and %zu more", texts->len - shown);
    return g_string_free(list, false);
}

char *text_shortened(const char *text, size_t most) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *line = text_one_line(valid);
    long length = g_utf8_strlen(line, -1), kept = (long)most - 1;
    if (length <= (long)most)
        return g_steal_pointer(&line);
    const char *head_end = g_utf8_offset_to_pointer(line, kept - kept / 2);
    return g_strdup_printf("%.*s…%s", (int)(head_end - line), line,
                           g_utf8_offset_to_pointer(line, length - kept / 2));
}

void text_note(GPtrArray *notes, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(notes, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void text_print_notes(const GPtrArray *notes) {
    for (guint i = 0; i < notes->len; i++) {
        g_autofree char *line = text_one_line(notes->pdata[i]);
        message("%s", line);
    }
}

size_t text_whole_lines(const char *text, size_t length) {
    while (length && text[length - 1] != '\n' && text[length - 1] != '\r')
        length--;
    return length;
}

char *text_capture(const char *pattern, const char *text) {
    g_autoptr(GRegex) form = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(form, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

const GRegex *text_regex(const char *pattern, GRegexCompileFlags flags) {
    static GHashTable *known;
    known = known ? known : g_hash_table_new(NULL, NULL);
    if (!g_hash_table_contains(known, pattern))
        g_hash_table_insert(known, (char *)pattern, g_regex_new(pattern, flags, 0, NULL));
    return g_hash_table_lookup(known, pattern);
}

int text_compare(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}
