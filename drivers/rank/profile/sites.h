/* Totals for each place that calls MPI or opens a parallel region, in a table of fixed size. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

enum { SITE_SLOTS = 2048, MAX_FUNCTIONS = 256, MAX_OBJECTS = 32, MAX_OBJECT_PATH = 1024 };

/* The function of a parallel region. Its time is what the team's threads spent idle, summed. */
enum { FUNCTION_REGION = MAX_FUNCTIONS - 1 };

struct site {
    _Atomic uint64_t key;
    _Atomic int64_t calls, bytes;
    _Atomic int64_t time; /* ticks in the process's own table, and else nanoseconds */
};

/* It holds no pointer, so it can travel between ranks. What finds no slot goes to the one that
 * each function has at the end, whose place is unknown. */
struct sites {
    struct site slots[SITE_SLOTS + MAX_FUNCTIONS];
    char objects[MAX_OBJECTS][MAX_OBJECT_PATH];
};

struct code_place {
    uint8_t function;
    const char *object; /* a program's or library's path; NULL in the process's own table */
    uint64_t address;   /* within the object, if there is one; 0 if unknown */
};

/* Both find or make a site, the first in the process's own table. Threads may call that at once. */
struct site *sites_of_caller(uint8_t function, const void *caller);
struct site *sites_at(struct sites *sites, struct code_place place);
struct code_place sites_place(const struct sites *sites, const struct site *site);

void sites_forget_own(void);

/* The process's own table by object and offset, as addresses differ between ranks. Call it once. */
const struct sites *sites_locate_own(void);
void sites_merge(struct sites *into, const struct sites *from);
