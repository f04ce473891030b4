#include "jobs/profile/symbols.h"

#include "jobs/profile/demangle.h"

#include <inttypes.h>
#include <string.h>

struct symbols {
    GHashTable *objects; /* from a path to its struct object */
};

static const char *short_name(const char *path) {
    g_autofree char *name = g_path_get_basename(path), *valid = g_utf8_make_valid(name, -1);
    return g_intern_string(valid);
}

static struct function_name name_by_object(const char *object) {
    return (struct function_name){NULL, short_name(object), short_name(object)};
}

static char *name_by_offset(const char *name, uint64_t offset) {
    return g_strdup_printf("%s+0x%" PRIx64, name, offset);
}

#ifdef SHOAL_HAVE_LIBDW

#include <dwarf.h>
#include <elfutils/libdwfl.h>

const char *const symbols_lack = NULL;

struct symbol {
    uint64_t start, size;
    const char *text;
    struct function_name name; /* once it was asked for */
};

struct object {
    const char *path;
    Dwfl *session;
    Dwfl_Module *module; /* NULL if the file cannot be read */
    GArray *symbols;     /* struct symbol: its functions, by address */
    GHashTable *texts;   /* their names, as a set */
};

static void object_destroy(void *data) {
    struct object *object = data;
    dwfl_end(object->session);
    g_array_unref(object->symbols);
    g_hash_table_unref(object->texts);
    g_free(object);
}

/* Of several names for one address, the last has the fewest underscores in front. */
static int by_start(const void *left, const void *right) {
    const struct symbol *a = left, *b = right;
    return a->start != b->start ? (a->start > b->start) - (a->start < b->start)
                                : (int)strspn(b->text, "_") - (int)strspn(a->text, "_");
}

/* libdw's own search goes through all symbols for each address. */
static void list_symbols(struct object *object) {
    const int count = object->module ? dwfl_module_getsymtab(object->module) : 0;
    for (int i = 1; i < count; i++) {
        GElf_Sym entry;
        struct symbol symbol = {0};
        symbol.text =
            dwfl_module_getsym_info(object->module, i, &entry, &symbol.start, NULL, NULL, NULL);
        symbol.size = entry.st_size;
        if (!symbol.text || !symbol.size || GELF_ST_TYPE(entry.st_info) != STT_FUNC)
            continue;
        g_array_append_val(object->symbols, symbol);
        g_hash_table_add(object->texts, (char *)symbol.text);
    }
    g_array_sort(object->symbols, by_start);
}

/* Separate debugging files are looked for by build ID on this machine, and not on the network. */
static struct object *object_at(struct symbols *symbols, const char *path) {
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_build_id_find_debuginfo};
    struct object *object = g_hash_table_lookup(symbols->objects, path);
    if (object)
        return object;
    object = g_new(struct object, 1);
    *object = (struct object){g_intern_string(path), dwfl_begin(&callbacks),
                              .symbols = g_array_new(false, false, sizeof(struct symbol)),
                              .texts = g_hash_table_new(g_str_hash, g_str_equal)};
    if (object->session && g_path_is_absolute(path)) {
        object->module = dwfl_report_elf(object->session, path, path, -1, 0, true);
        dwfl_report_end(object->session, NULL, NULL);
    }
    list_symbols(object);
    g_hash_table_insert(symbols->objects, (char *)object->path, object);
    return object;
}

/* In a stripped file, the nearest symbol may be that of another function. Then this gives NULL. */
static struct symbol *symbol_at(const struct object *object, uint64_t address) {
    struct symbol *all = (struct symbol *)(void *)object->symbols->data;
    guint low = 0;
    for (guint high = object->symbols->len; low < high;) {
        const guint middle = (low + high) / 2;
        low = all[middle].start <= address ? middle + 1 : low;
        high = all[middle].start <= address ? high : middle;
    }
    return low && address - all[low - 1].start < all[low - 1].size ? &all[low - 1] : NULL;
}

/* libdw's own search by address needs an index that clang does not write. */
static Dwarf_Die *unit_at(const struct object *object, uint64_t address) {
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = NULL;
    while (object->module && (unit = dwfl_module_nextcu(object->module, unit, &bias)) &&
           dwarf_haspc(unit, address - bias) <= 0)
        continue;
    return unit;
}

/* ---- Functions ---- */

struct parent_search {
    uint64_t address;
    const char *file; /* of the region */
    int line, best_line;
    const char *best;
};

static int find_region(Dwarf_Die *function, void *data) {
    struct parent_search *search = data;
    if (dwarf_haspc(function, search->address) <= 0)
        return DWARF_CB_OK;
    search->file = dwarf_decl_file(function);
    dwarf_decl_line(function, &search->line);
    return DWARF_CB_ABORT;
}

static int find_parent(Dwarf_Die *function, void *data) {
    struct parent_search *search = data;
    Dwarf_Attribute attribute;
    const char *linked =
        dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));
    const char *name = linked ? linked : dwarf_diename(function);
    int line = 0;
    if (name && *name != '.' && dwarf_decl_line(function, &line) == 0 && line <= search->line &&
        line > search->best_line && g_strcmp0(dwarf_decl_file(function), search->file) == 0) {
        search->best = name;
        search->best_line = line;
    }
    return DWARF_CB_OK;
}

/* Before version 17, clang does not say whose region a body is. It is that of the last function to
 * begin before it in the source. */
static char *name_of_parent(uint64_t address, Dwarf_Die *unit) {
    struct parent_search search = {.address = address};
    if (unit && dwarf_getfuncs(unit, find_region, &search, 0) > 0)
        dwarf_getfuncs(unit, find_parent, &search, 0);
    return search.best ? demangled(search.best) : g_strdup("OpenMP's regions");
}

static struct function_name name_of(const struct object *object, struct symbol *symbol) {
    if (symbol->name.symbol)
        return symbol->name;
    Dwarf_Die *unit = unit_at(object, symbol->start);
    const char *source = unit ? dwarf_diename(unit) : NULL;
    g_autofree char *own = demangled(symbol->text);
    g_autofree char *parent = *own ? NULL : name_of_parent(symbol->start, unit);
    /* After optimising at link time, the unit is called <artificial>. */
    symbol->name = (struct function_name){
        g_intern_string(symbol->text), g_intern_string(parent ? parent : own),
        short_name(source && *source != '<' ? source : object->path)};
    return symbol->name;
}

/* 0 if no segment holds it. */
static uint64_t address_of_offset(const struct object *object, uint64_t offset) {
    Dwarf_Addr bias = 0;
    Elf *elf = object->module ? dwfl_module_getelf(object->module, &bias) : NULL;
    GElf_Phdr segment;
    for (int i = 0; elf && gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz)
            return offset - segment.p_offset + segment.p_vaddr + bias;
    return 0;
}

struct function_name symbols_name_function(struct symbols *symbols, const char *object,
                                           uint64_t offset) {
    const struct object *file = offset ? object_at(symbols, object) : NULL;
    struct symbol *symbol = file ? symbol_at(file, address_of_offset(file, offset)) : NULL;
    return symbol ? name_of(file, symbol) : name_by_object(object);
}

bool symbols_define(struct symbols *symbols, const char *object, const char *symbol) {
    return g_hash_table_contains(object_at(symbols, object)->texts, symbol);
}

/* ---- Calls ---- */

static char *name_by_line(const struct object *object, uint64_t address) {
    Dwarf_Die *unit = unit_at(object, address);
    Dwarf_Line *line = unit ? dwarf_getsrc_die(unit, address) : NULL;
    const char *path = line ? dwarf_linesrc(line, NULL, NULL) : NULL;
    int number = 0;
    return path && dwarf_lineno(line, &number) == 0 && number > 0
               ? g_strdup_printf("%s:%d", short_name(path), number)
               : NULL;
}

/* gcc's regions are known by their bodies, whose symbols number them from 0. */
char *symbols_name_call(struct symbols *symbols, const char *object, uint64_t address) {
    const uint64_t call = address - 1;
    const struct object *file = object_at(symbols, object);
    char *line = name_by_line(file, call);
    struct symbol *symbol = line ? NULL : symbol_at(file, call);
    if (!symbol)
        return line ? line : name_by_offset(short_name(object), call);
    const char *function = name_of(file, symbol).function;
    const char *number = call == symbol->start ? strstr(symbol->text, "._omp_fn.") : NULL;
    return number ? g_strdup_printf("region %" G_GUINT64_FORMAT " of %s",
                                    1 + g_ascii_strtoull(number + strlen("._omp_fn."), NULL, 10),
                                    function)
                  : name_by_offset(function, call - symbol->start);
}

#else

const char *const symbols_lack =
    "functions and call sites have no names, because Shoal was built without libdw";

static const GDestroyNotify object_destroy = NULL;

struct function_name symbols_name_function(G_GNUC_UNUSED struct symbols *symbols,
                                           const char *object, G_GNUC_UNUSED uint64_t offset) {
    return name_by_object(object);
}

bool symbols_define(G_GNUC_UNUSED struct symbols *symbols, G_GNUC_UNUSED const char *object,
                    G_GNUC_UNUSED const char *symbol) {
    return false;
}

char *symbols_name_call(G_GNUC_UNUSED struct symbols *symbols, const char *object,
                        uint64_t address) {
    return name_by_offset(short_name(object), address - 1);
}

#endif

struct symbols *symbols_create(void) {
    const struct symbols symbols = {
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, object_destroy)};
    return g_memdup2(&symbols, sizeof symbols);
}

void symbols_destroy(struct symbols *symbols) {
    g_hash_table_unref(symbols->objects);
    g_free(symbols);
}
