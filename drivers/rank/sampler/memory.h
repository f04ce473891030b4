/* The most memory that a process and its descendants hold at one time. A page that several
 * processes share is divided among them, so the figures of a node's ranks add up. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

/* It starts as zeros. Sizes are bytes, and times are from clock_nanoseconds. */
struct memory_watch {
    double peak;
    double resident;                /* the most that was looked into, with shared pages in full */
    double shared;                  /* the most that a process shared with others */
    int64_t next_glance, next_look; /* the earliest times for the quick and the slow way */
    int64_t next_check;             /* from then on it looks even if nothing has grown */
};

/* Call it often. It does its work only so often that this takes a small share of one CPU. */
void memory_watch_update(struct memory_watch *watch, pid_t root);

/* `largest` is the exact peak of the largest process, which may have come between two looks. */
double memory_watch_peak(const struct memory_watch *watch, double largest);
