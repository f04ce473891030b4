/* Names the places in programs and libraries from which calls were made. */
#include "jobs/launch/profile_lines.h"

#include <inttypes.h>

static char *name_by_offset(const char *object, uint64_t address) {
    g_autofree char *file = g_path_get_basename(object);
    return g_strdup_printf("%s+0x%" PRIx64, file, address);
}

#ifdef SHOAL_HAVE_LIBDW

#include <dlfcn.h>
#include <elfutils/libdwfl.h>
#include <stdbool.h>
#include <stdlib.h>

struct source_lines {
    GHashTable *sessions; /* an object's path -> Dwfl */
};

struct source_lines *source_lines_create(void) {
    struct source_lines *lines = g_new(struct source_lines, 1);
    lines->sessions =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)dwfl_end);
    return lines;
}

void source_lines_destroy(struct source_lines *lines) {
    if (lines)
        g_hash_table_unref(lines->sessions);
    g_free(lines);
}

/* Separate debugging files are looked for by build ID on this machine, and not on the network. */
static Dwfl *session_of(struct source_lines *lines, const char *object) {
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_build_id_find_debuginfo};
    Dwfl *session = g_hash_table_lookup(lines->sessions, object);
    if (!session && (session = dwfl_begin(&callbacks))) {
        dwfl_report_elf(session, object, object, -1, 0, true);
        dwfl_report_end(session, NULL, NULL);
        g_hash_table_insert(lines->sessions, g_strdup(object), session);
    }
    return session;
}

/* libdw's own search by address needs an index that clang does not write. */
static char *name_by_line(Dwfl_Module *module, uint64_t address) {
    Dwarf_Addr bias = 0;
    for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(module, unit, &bias));) {
        Dwarf_Line *line =
            dwarf_haspc(unit, address - bias) > 0 ? dwarf_getsrc_die(unit, address - bias) : NULL;
        const char *path = line ? dwarf_linesrc(line, NULL, NULL) : NULL;
        int number = 0;
        if (path && dwarf_lineno(line, &number) == 0 && number > 0) {
            g_autofree char *file = g_path_get_basename(path);
            return g_strdup_printf("%s:%d", file, number);
        }
    }
    return NULL;
}

/* A machine that runs C++ has its library. The parameters would only make the name long. */
static char *demangled(const char *symbol) {
    void *library =
        g_str_has_prefix(symbol, "_Z") ? dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NODELETE) : NULL;
    if (!library)
        return g_strdup(symbol);
    char *(*const demangle)(const char *, char *, size_t *, int *) =
        dlsym(library, "__cxa_demangle");
    char *plain = demangle ? demangle(symbol, NULL, NULL, NULL) : NULL;
    const char *parameters = plain ? strrchr(plain, '(') : NULL;
    char *name = parameters ? g_strndup(plain, (size_t)(parameters - plain)) : g_strdup(symbol);
    free(plain);
    dlclose(library);
    return name;
}

/* In a stripped file, the nearest symbol may be that of another function. */
static char *name_by_symbol(Dwfl_Module *module, uint64_t address) {
    GElf_Off offset = 0;
    GElf_Sym symbol;
    const char *name = dwfl_module_addrinfo(module, address, &offset, &symbol, NULL, NULL, NULL);
    if (!name || offset >= symbol.st_size)
        return NULL;
    g_autofree char *function = demangled(name);
    return g_strdup_printf("%s+0x%" PRIx64, function, offset);
}

char *source_lines_name(struct source_lines *lines, const char *object, uint64_t address) {
    const uint64_t call = address - 1;
    Dwfl *session = session_of(lines, object);
    Dwfl_Module *module = session ? dwfl_addrmodule(session, call) : NULL;
    g_autofree char *name = module ? name_by_line(module, call) : NULL;
    if (module && !name)
        name = name_by_symbol(module, call);
    return name ? g_utf8_make_valid(name, -1) : name_by_offset(object, call);
}

const char *source_lines_lack(void) {
    return NULL;
}

#else

struct source_lines *source_lines_create(void) {
    return NULL;
}

void source_lines_destroy(G_GNUC_UNUSED struct source_lines *lines) {}

char *source_lines_name(G_GNUC_UNUSED struct source_lines *lines, const char *object,
                        uint64_t address) {
    return name_by_offset(object, address - 1);
}

const char *source_lines_lack(void) {
    return "call sites have no file and line, because Shoal was built without libdw";
}

#endif
