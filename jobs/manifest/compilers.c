/* The debugging information names the compiler and its flags, and the section .comment the
 * compiler alone. */
#include "jobs/manifest/compilers.h"

#include "common/trace.h"
#include "jobs/workloads/placeholders.h"

struct compiler {
    char *name;  /* NULL if the file does not tell */
    char *flags; /* NULL unless it has debugging information that holds them */
};

#ifdef SHOAL_HAVE_LIBDW
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <unistd.h>

static bool defines_main(Dwarf_Die *unit) {
    Dwarf_Die entry;
    for (int end = dwarf_child(unit, &entry); end == 0; end = dwarf_siblingof(&entry, &entry))
        if (dwarf_tag(&entry) == DW_TAG_subprogram && !dwarf_hasattr(&entry, DW_AT_declaration) &&
            (dwarf_hasattr(&entry, DW_AT_main_subprogram) ||
             g_strcmp0(dwarf_diename(&entry), "main") == 0))
            return true;
    return false;
}

/* That of `main`, since other units may be of libraries that somebody else compiled. */
static char *read_producer(Elf *elf) {
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    const char *producer = NULL;
    size_t header = 0;
    for (Dwarf_Off at = 0, next = 0;
         dwarf && !producer && dwarf_nextcu(dwarf, at, &next, &header, NULL, NULL, NULL) == 0;
         at = next) {
        Dwarf_Die unit;
        Dwarf_Attribute attribute;
        if (dwarf_offdie(dwarf, at + header, &unit) && defines_main(&unit))
            producer = dwarf_formstring(dwarf_attr(&unit, DW_AT_producer, &attribute));
    }
    char *text = producer ? g_utf8_make_valid(producer, -1) : NULL;
    dwarf_end(dwarf);
    return text;
}

/* NULL if there is no such section. */
static const Elf_Data *find_section(Elf *elf, const char *name) {
    size_t names = 0;
    GElf_Shdr header;
    if (elf_getshdrstrndx(elf, &names) == 0)
        for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
            if (gelf_getshdr(section, &header) &&
                g_strcmp0(elf_strptr(elf, names, header.sh_name), name) == 0)
                return elf_getdata(section, NULL);
    return NULL;
}

/* The start-up code of the C library leaves the system's GCC first in every program, and the
 * linker may add itself. So another compiler wins, and else the last GCC. */
static char *read_comment(Elf *elf) {
    const Elf_Data *data = find_section(elf, ".comment");
    char *best = NULL;
    for (size_t at = 0; data && data->d_buf && at < data->d_size;) {
        const char *start = (const char *)data->d_buf + at;
        const size_t length = strnlen(start, data->d_size - at);
        g_autofree char *entry = g_utf8_make_valid(start, (gssize)length);
        at += length + 1;
        const bool is_linker =
            g_str_has_prefix(entry, "Linker:") || g_str_has_prefix(entry, "mold ");
        if (*entry && !is_linker && (!best || g_str_has_prefix(best, "GCC:"))) {
            g_free(best);
            best = g_steal_pointer(&entry);
        }
    }
    return best;
}

static struct compiler compiler_of(const char *path) {
    struct compiler compiler = {0};
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    elf_version(EV_CURRENT);
    Elf *elf = file < 0 ? NULL : elf_begin(file, ELF_C_READ, NULL);
    if (elf && elf_kind(elf) == ELF_K_ELF) {
        compiler.name = read_producer(elf);
        char *flags = compiler.name ? strstr(compiler.name, " -") : NULL;
        if (flags) {
            compiler.flags = g_strdup(flags + 1);
            *flags = '\0';
        }
        if (!compiler.name)
            compiler.name = read_comment(elf);
    }
    elf_end(elf);
    if (file >= 0)
        close(file);
    return compiler;
}
#else
static struct compiler compiler_of(G_GNUC_UNUSED const char *path) {
    return (struct compiler){0};
}
#endif

static void compiler_destroy(struct compiler *compiler) {
    g_free(compiler->name);
    g_free(compiler->flags);
    g_free(compiler);
}

GHashTable *compilers_create(void) {
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)compiler_destroy);
}

static void add_item(const char **field, const char *path, const char *text) {
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *item = g_strconcat(name, ": ", text, NULL);
    const char *list = *field;
    g_autofree char *longer = list ? g_strconcat(list, "; ", item, NULL) : NULL;
    if (text && !(list && strstr(list, item)))
        *field = g_intern_string(longer ? longer : item);
}

/* The programs of the system are mostly shells and wrappers, and not what is measured. */
static void note_programs(GHashTable *compilers, const struct manifest *manifest,
                          struct launch *launch) {
    for (guint i = 0; i < manifest->entries->len; i++) {
        const struct manifest_entry *entry = manifest->entries->pdata[i];
        if (entry->kind != ENTRY_PROGRAM || trace_is_system(entry->path))
            continue;
        struct compiler *compiler = g_hash_table_lookup(compilers, entry->value);
        if (!compiler) {
            compiler = g_new(struct compiler, 1);
            *compiler = compiler_of(entry->path);
            g_hash_table_insert(compilers, (gpointer)entry->value, compiler);
        }
        add_item(&launch->compiler, entry->path, compiler->name);
        add_item(&launch->flags, entry->path, compiler->flags);
    }
}

void compilers_note(GHashTable *compilers, const struct point *point,
                    const struct manifest *declared, const struct manifest *traced,
                    struct launch *launch) {
    note_programs(compilers, declared, launch);
    note_programs(compilers, traced, launch);
    const char *build = point->keys.build;
    g_autofree char *filled = build ? placeholders_fill_known(build, &point->keys, NULL) : NULL;
    if (filled && !launch->flags)
        add_item(&launch->flags, "build", filled);
}
