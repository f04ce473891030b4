/* Runs a program without a shell, times it, and keeps what it prints. */
#pragma once

#include "common/record.h"
#include "jobs/system/spawn.h"

struct process;

struct process_request {
    const char *const *arguments;     /* the first is looked up on the environment's PATH */
    const char *const *environment;   /* NULL is ours */
    const char *folder;               /* NULL is ours */
    const GString *input;             /* NULL is none */
    const char *input_path;           /* a file to read in place of that, from our own folder */
    double timeout;                   /* seconds; 0 is none */
    bool keeps_all;                   /* else only both ends of a very long output are kept */
    bool is_searched;                 /* so that a far longer one is still kept whole */
    bool is_measured;                 /* so that a suspension spoils it */
    bool is_pinned;                   /* to the first CPU that we may use */
    enum leftover_rule leftover_rule; /* under a guard; what is kept runs until process_end_kept */

    /* If set, it is asked from time to time whether the program has done enough, and is to end. */
    bool (*is_enough)(const struct process *process, void *watcher);
    void *watcher;
};

enum process_ending {
    PROCESS_EXITED,
    PROCESS_KILLED,
    PROCESS_TIMED_OUT,
    PROCESS_UNSTARTED,
    PROCESS_CUT,       /* it had done enough, so this is a good end */
    PROCESS_STOPPED,   /* we were asked to stop: see guard.h */
    PROCESS_SUSPENDED, /* it ended by itself, but we were suspended meanwhile: no time to trust */
};

struct process {
    enum process_ending ending;
    int code; /* the exit code, the signal, or the errno that kept it from starting */
    double seconds;
    double cpu_seconds; /* user and system, with all descendants that were waited for */
    uint64_t
        peak_memory; /* bytes, of the largest of those; only under a guard is it free of ours */
    int cpu;         /* where it was found to be pinned; else -1 */
    GString *out, *err;
    size_t out_cut, err_cut; /* where a middle that was too long to keep is missing; else 0 */
    char *program;           /* with the file that kept it from starting, if one did */
    char *left_running;      /* why what it left behind fails it; else NULL */
};

/* Never NULL. Under a guard, all that the program started has ended too when this returns, unless
 * it was to be kept. */
struct process *process_run(const struct process_request *request);
void process_end_kept(void);

/* After guard_fork, in the new worker. */
void process_forget_supervisors(void);

void process_destroy(struct process *process);

typedef struct process Process;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Process, process_destroy)

bool process_succeeded(const struct process *process);

/* Why it did not, on one line, with the telling line of its output. */
char *process_cause(const struct process *process);

/* That line, fit for a terminal; empty if nothing tells. */
char *last_words(const GString *out, const GString *err);

/* Runs a program that answers with one CSV row of name=value fields. */
struct record *process_ask(const char *const *arguments, const char *const *environment,
                           GError **error);
