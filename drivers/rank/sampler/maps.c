#include "drivers/rank/sampler/maps.h"

#include <sys/stat.h>

struct map {
    uint64_t start, length, offset;
    GQuark object;
    enum code_owner owner;
};

struct sampled_process {
    GArray *maps; /* struct map; a later one hides what it overlaps */
    uint32_t threads;
};

static void process_destroy(void *data) {
    struct sampled_process *process = data;
    g_array_unref(process->maps);
    g_free(process);
}

GHashTable *maps_create(void) {
    return g_hash_table_new_full(NULL, NULL, NULL, process_destroy);
}

/* `parent` may be NULL. */
static void begin_process(GHashTable *maps, uint32_t id, const struct sampled_process *parent) {
    const struct sampled_process process = {
        parent ? g_array_copy(parent->maps) : g_array_new(false, false, sizeof(struct map)), 1};
    g_hash_table_insert(maps, GUINT_TO_POINTER(id), g_memdup2(&process, sizeof process));
}

/* In a container, a path may stand for another file than it does here, whose symbols would mislead.
 */
static bool is_same_here(const struct event *event) {
    g_autofree char *path = g_strdup_printf("/proc/%u/root%s", event->process, event->path);
    struct stat there, here;
    return stat(path, &there) != 0 ||
           (stat(event->path, &here) == 0 && here.st_size == there.st_size &&
            here.st_mtime == there.st_mtime);
}

static void add_map(struct sampled_process *process, const struct event *event) {
    g_autofree char *name = g_str_has_prefix(event->path, "//") ? g_strdup("(generated code)")
                            : is_same_here(event)               ? g_strdup(event->path)
                                                                : g_path_get_basename(event->path);
    struct map map = {event->address, event->length, event->offset, g_quark_from_string(name),
                      owner_of_object(name)};
    /* Open MPI polls its sockets through libevent, which other programs use for their own ends. */
    for (guint i = 0; strstr(event->path, "/libevent") && i < process->maps->len; i++) {
        const struct map *other = &g_array_index(process->maps, struct map, i);
        if (other->owner == OWNER_MPI) {
            map.object = other->object;
            map.owner = OWNER_MPI;
        }
    }
    /* A compiler that works at run time maps the same pages again and again. */
    for (guint i = process->maps->len; i-- > 0;) {
        const struct map *old = &g_array_index(process->maps, struct map, i);
        if (old->start >= map.start && old->start + old->length <= map.start + map.length)
            g_array_remove_index(process->maps, i);
    }
    g_array_append_val(process->maps, map);
}

void maps_follow(GHashTable *maps, const struct event *event) {
    struct sampled_process *process = g_hash_table_lookup(maps, GUINT_TO_POINTER(event->process));
    if (event->kind == EVENT_EXEC)
        begin_process(maps, event->process, NULL);
    else if (event->kind == EVENT_FORK && event->parent != event->process)
        begin_process(maps, event->process,
                      g_hash_table_lookup(maps, GUINT_TO_POINTER(event->parent)));
    else if (process && event->kind == EVENT_FORK)
        process->threads++;
    else if (process && event->kind == EVENT_MAP)
        add_map(process, event);
    else if (process && --process->threads == 0)
        g_hash_table_remove(maps, GUINT_TO_POINTER(event->process));
}

static const struct map *map_at(const struct sampled_process *process, uint64_t address) {
    for (guint i = process ? process->maps->len : 0; i-- > 0;) {
        const struct map *map = &g_array_index(process->maps, struct map, i);
        if (address - map->start < map->length)
            return map;
    }
    return NULL;
}

/* MPI and OpenMP wait in the C library too, polling or reading the clock. Unwinding a stack is
 * dear, but the nearest address of other code on it is nearly always the caller's. */
static const struct map *caller_of(const struct sampled_process *process, const uint64_t *stack) {
    for (size_t i = 0; i < EVENT_STACK_WORDS; i++) {
        const struct map *map = map_at(process, stack[i]);
        if (map && map->owner != OWNER_SYSTEM)
            return map;
    }
    return NULL;
}

struct hit maps_locate(GHashTable *maps, const struct event *sample) {
    const struct sampled_process *process =
        g_hash_table_lookup(maps, GUINT_TO_POINTER(sample->process));
    const struct map *map = map_at(process, sample->address);
    if (!map)
        return (struct hit){.object = g_quark_from_static_string("(unknown code)")};
    const struct map *owner = map->owner == OWNER_SYSTEM ? caller_of(process, sample->stack) : map;
    if (owner && owner->owner != OWNER_PROGRAM)
        return (struct hit){.object = owner->object};
    return (struct hit){map->object, .offset = sample->address - map->start + map->offset};
}
