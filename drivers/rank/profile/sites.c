#include "drivers/rank/profile/sites.h"

#include "drivers/rank/profile/ticks.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* A key is the function, the object counted from 1, and the address. It is 0 in a free slot. */
enum { FUNCTION_SHIFT = 56, OBJECT_SHIFT = 50, MAX_PROBES = 32 };

static struct sites own;

/* 0 if there is no room for it. */
static uint64_t object_number(struct sites *sites, const char *path) {
    const size_t size = strlen(path) + 1;
    for (uint64_t i = 0; i < MAX_OBJECTS && size <= MAX_OBJECT_PATH; i++) {
        if (!sites->objects[i][0])
            memcpy(sites->objects[i], path, size);
        if (strcmp(sites->objects[i], path) == 0)
            return i + 1;
    }
    return 0;
}

static struct site *find(struct sites *sites, uint64_t function, uint64_t object,
                         uint64_t address) {
    struct site *unknown = &sites->slots[SITE_SLOTS + function];
    if (!address || address >> OBJECT_SHIFT)
        return unknown;
    const uint64_t key = function << FUNCTION_SHIFT | object << OBJECT_SHIFT | address;
    const uint64_t hash = key * 0x9e3779b97f4a7c15u >> 40;
    for (uint64_t probe = 0; probe < MAX_PROBES; probe++) {
        struct site *site = &sites->slots[(hash + probe) % SITE_SLOTS];
        uint64_t found = atomic_load_explicit(&site->key, memory_order_relaxed);
        if ((!found && atomic_compare_exchange_strong(&site->key, &found, key)) || found == key)
            return site;
    }
    return unknown;
}

struct site *sites_of_caller(uint8_t function, const void *caller) {
    return find(&own, function, 0, (uintptr_t)caller);
}

void sites_forget_own(void) {
    memset(own.slots, 0, sizeof own.slots);
}

struct site *sites_at(struct sites *sites, struct code_place place) {
    const uint64_t object = place.object ? object_number(sites, place.object) : 0;
    return find(sites, place.function, object, object ? place.address : 0);
}

struct code_place sites_place(const struct sites *sites, const struct site *site) {
    const uint64_t key = site->key;
    if (!key)
        return (struct code_place){.function = (uint8_t)(site - sites->slots - SITE_SLOTS)};
    const uint64_t object = key % (1ull << FUNCTION_SHIFT) >> OBJECT_SHIFT;
    return (struct code_place){(uint8_t)(key >> FUNCTION_SHIFT),
                               object ? sites->objects[object - 1] : NULL,
                               key % (1ull << OBJECT_SHIFT)};
}

static void add(struct site *into, const struct site *from, double unit) {
    into->calls += from->calls;
    into->time += (int64_t)((double)from->time * unit);
    into->bytes += from->bytes;
}

const struct sites *sites_locate_own(void) {
    static struct sites located;
    const double tick = ticks_nanoseconds();
    const struct link_map *named = NULL;
    char path[PATH_MAX];
    for (size_t i = 0; i < SITE_SLOTS + MAX_FUNCTIONS; i++) {
        if (!own.slots[i].calls)
            continue;
        const struct code_place raw = sites_place(&own, &own.slots[i]);
        struct code_place place = {.function = raw.function};
        Dl_info info;
        struct link_map *object = NULL;
        if (dladdr1((void *)(uintptr_t)raw.address, &info, (void **)&object, RTLD_DL_LINKMAP)) {
            if (object != named)
                named = realpath(*object->l_name ? object->l_name : "/proc/self/exe", path) ? object
                                                                                            : NULL;
            if (named)
                place = (struct code_place){raw.function, path, raw.address - object->l_addr};
        }
        add(sites_at(&located, place), &own.slots[i], tick);
    }
    return &located;
}

void sites_merge(struct sites *into, const struct sites *from) {
    for (size_t i = 0; i < SITE_SLOTS + MAX_FUNCTIONS; i++)
        if (from->slots[i].calls)
            add(sites_at(into, sites_place(from, &from->slots[i])), &from->slots[i], 1);
}
