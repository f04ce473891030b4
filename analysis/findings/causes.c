/* Rules on causes that were measured: phases, ceilings, profiles and CPU time. */
#include "analysis/findings/findings.h"
#include "analysis/study/axes.h"
#include "analysis/study/breakdown.h"
#include "common/format.h"

#include <math.h>

/* Less overhead than this share is not worth a sentence. */
static const double LEAST_OVERHEAD = 0.05, LEAST_LOSS = 0.02;

static void find_overhead(struct finder *finder, const struct stack *stack) {
    const struct entry *worst = NULL;
    double shares[MOST_PARTS], least = 1 - LEAST_OVERHEAD;
    for (guint i = 0; i < finder->rivals->len; i++) {
        const struct entry *entry = finder->rivals->pdata[i];
        if (stack_has_overhead(stack, entry, shares) && shares[0] < least) {
            worst = entry;
            least = shares[0];
        }
    }
    if (!worst || g_str_equal(stack->name, PROFILE_STACK) || !stack_shares(stack, worst, shares))
        return;
    guint largest = 1;
    for (guint p = 2; p < stack->count; p++)
        largest = shares[p] > shares[largest] ? p : largest;
    finding_say(finder,
                "%s run that loses most to overhead is %s: %s of its time is %s. Its largest loss "
                "is %s, with %s.",
                finder->where, method_name(finder, worst, NULL), format_percent(shares[0]).text,
                metric_title(stack->parts[0]), metric_title(stack->parts[largest]),
                format_percent(shares[largest]).text);
    finding_figure_of(finder, stack->parts[0]->name, "share", cell_share(shares[0]));
    finding_figure_of(finder, stack->parts[largest]->name, "share", cell_share(shares[largest]));
    const bool unsure = entry_sample_count(worst, stack->parts[0]->name) < 2;
    finding_end(finder, (struct support){worst, .chart = stack->name, .lacks_interval = unsure,
                                         .is_minor = unsure});
}

void find_overheads(struct finder *finder) {
    g_autoptr(GArray) stacks = section_stacks(finder->section);
    for (guint i = 0; i < stacks->len; i++)
        find_overhead(finder, &g_array_index(stacks, struct stack, i));
}

static void find_bound(struct finder *finder, const struct view *view) {
    const struct entry *nearest = NULL;
    double most = 0;
    for (guint i = 0; i < view->measured->len; i++) {
        const struct entry *entry = view->measured->pdata[i];
        if (entry->value.median / entry_bound(entry) > most) {
            nearest = entry;
            most = entry->value.median / entry_bound(entry);
        }
    }
    if (!nearest)
        return;
    const double bound = entry_bound(nearest);
    const struct estimate share = {most, nearest->value.low / bound, nearest->value.high / bound};
    g_autofree char *name = entry_title_but(nearest, NULL);
    const char *limit = metric_title(section_bound_of(view->section, view->metric));
    const struct number_text bound_text = format_value(bound, view->metric->unit);
    finding_say(finder, "The %s of %s is %s", metric_title(view->metric), name,
                value_text(nearest).text);
    if (most <= 1) {
        finding_say(finder, ", or %s of its %s of %s.%s", share_text(share).text, limit,
                    bound_text.text, view->measured->len > 1 ? " No other run comes nearer." : "");
        finding_figure(finder, "share", cell_estimate(CELL_SHARE, share, NULL));
    } else if (most > FAR_ABOVE && !(share.low <= 1)) {
        finding_say(finder,
                    ", which is well above its %s of %s. So the two do not measure the same "
                    "traffic. Check the bytes and the working_set that the program states: it may "
                    "move fewer bytes, or find most of them in a cache.",
                    limit, bound_text.text);
    } else {
        finding_say(finder, ", so it reaches its %s of %s.", limit, bound_text.text);
    }
    finding_figure(finder, "value", value_cell(nearest));
    finding_figure(finder, "bound", cell_quantity(bound, view->metric->unit));
    finding_end(finder, (struct support){nearest, .chart = view_subject(view),
                                         .lacks_interval = isnan(share.low)});
}

void find_bounds(struct finder *finder) {
    for (guint v = 0; v < finder->section->views->len; v++)
        find_bound(finder, finder->section->views->pdata[v]);
}

/* ---- Why a program does not scale ---- */

/* "MPI_Allreduce (cg.c:141)" */
static void say_costliest_site(struct finder *finder, const struct entry *entry) {
    g_autoptr(GArray) sites = profile_sites(entry->point);
    if (!sites->len) {
        finding_say(finder, "MPI");
        return;
    }
    const struct call_site *site = &g_array_index(sites, struct call_site, 0);
    finding_say(finder, "%s (%s)", site->function, site->site);
    finding_figure_of(finder, site->function, "site", cell_text(site->site));
}

/* A rank is named only if it was the busiest in most launches. */
static void say_busiest_rank(struct finder *finder, const struct entry *entry) {
    g_autoptr(GArray) ranks = measurement_values(entry_measurement(entry, "busiest_rank"));
    const double rank = profile_figure(entry, "busiest_rank");
    guint votes = 0;
    for (guint i = 0; i < ranks->len; i++)
        votes += doubles_of(ranks)[i] == rank;
    if (2 * votes <= ranks->len) {
        finding_say(finder, "the busiest rank");
        return;
    }
    finding_say(finder, "rank %.0f", rank);
    finding_figure(finder, "busiest_rank", cell_number(CELL_WHOLE, rank));
}

static void explain_imbalance(struct finder *finder, const struct entry *entry) {
    const double factor = 1 / profile_figure(entry, "load_balance");
    finding_say(finder, "uneven work: ");
    say_busiest_rank(finder, entry);
    finding_say(finder, " computes %.*f times the mean, and the others wait in ",
                factor < 1.2 ? 2 : 1, factor);
    say_costliest_site(finder, entry);
    finding_figure(finder, "factor", cell_number(CELL_RATIO, factor));
}

static void explain_communication(struct finder *finder, const struct entry *entry) {
    finding_say(finder, "communication: even the busiest rank spends that long in MPI, and the "
                        "costliest call is ");
    say_costliest_site(finder, entry);
}

static void explain_serial(struct finder *finder, G_GNUC_UNUSED const struct entry *entry) {
    finding_say(finder, "serial code: threads are idle outside OpenMP's parallel regions");
}

static void explain_idle(struct finder *finder, G_GNUC_UNUSED const struct entry *entry) {
    finding_say(finder,
                "uneven work among threads: inside parallel regions they wait at barriers and "
                "locks, or for the runtime");
}

static void explain_computation(struct finder *finder, const struct entry *entry) {
    const double scaling = profile_figure(entry, "computation_scaling");
    finding_say(finder,
                "most is lost to slower computation: the computation scaling is %s, so the same "
                "work takes %.2f "
                "times the core-seconds of the base. That happens when cores share memory "
                "bandwidth or repeat each other's work",
                format_percent(scaling).text, 1 / scaling);
    finding_figure(finder, "computation_scaling", cell_share(scaling));
}

/* By the part of the profile's stack that holds the loss. */
static const struct cause {
    const char *part;
    void (*explain)(struct finder *finder, const struct entry *entry);
} causes[] = {
    {"communication_core_seconds", explain_communication},
    {"imbalance_core_seconds", explain_imbalance},
    {"idle_core_seconds", explain_idle},
    {"serial_core_seconds", explain_serial},
};

/* As a share of all workers' time. The cause is NULL if it is useful time that the base did not
 * need. */
static double largest_loss(const struct entry *entry, const struct cause **largest) {
    g_autoptr(GArray) stacks = section_stacks(entry->section);
    const struct stack *stack = NULL;
    for (guint i = 0; i < stacks->len; i++)
        if (g_str_equal(g_array_index(stacks, struct stack, i).name, PROFILE_STACK))
            stack = &g_array_index(stacks, struct stack, i);
    double shares[MOST_PARTS];
    const bool has_parts = stack && stack_has_overhead(stack, entry, shares);
    double most =
        (has_parts ? shares[0] : 1) * fmax(0, 1 - profile_figure(entry, "computation_scaling"));
    *largest = NULL;
    for (guint p = 1; has_parts && p < stack->count; p++)
        for (const struct cause *cause = causes; cause < causes + G_N_ELEMENTS(causes); cause++)
            if (g_str_equal(stack->parts[p]->name, cause->part) && shares[p] > most) {
                most = shares[p];
                *largest = cause;
            }
    return most;
}

/* "At 64 cores, ", or "At 4 cores (mpi, size=1024), ". */
static void say_place(struct finder *finder, const struct entry *entry) {
    g_autoptr(GPtrArray) keys = view_swept_but(entry->view, entry->section->processors);
    g_autofree char *name = entry_name(entry, keys);
    finding_say(finder, "At %.0f %s%s%s%s, ", entry->cores,
                processors_word(entry->section, entry->cores), *name ? " (" : "", name,
                *name ? ")" : "");
}

/* On the most cores. */
void find_largest_loss(struct finder *finder) {
    const struct section *section = finder->section;
    g_autoptr(GPtrArray) profiled = profile_entries(section, "parallel_efficiency");
    const struct entry *worst = NULL;
    const struct cause *cause = NULL;
    double most = 0;
    for (guint i = 0; i < profiled->len; i++) {
        const struct entry *entry = profiled->pdata[i];
        const struct cause *own = NULL;
        const double loss = largest_loss(entry, &own);
        const uint64_t cores = entry->point->keys.cores;
        if (!worst || cores > worst->point->keys.cores ||
            (cores == worst->point->keys.cores && loss > most)) {
            worst = entry;
            cause = own;
            most = loss;
        }
    }
    if (!worst || (most < LEAST_LOSS && worst->point->keys.cores == 1))
        return;
    say_place(finder, worst);
    if (most < LEAST_LOSS) {
        finding_say(finder, "the profile shows no loss that is worth naming");
    } else if (cause) {
        finding_say(finder, "%s of the time is lost to ", format_percent(most).text);
        finding_figure_of(finder, cause->part, "loss", cell_share(most));
        cause->explain(finder, worst);
    } else {
        explain_computation(finder, worst);
    }
    finding_say(finder, ".");
    finding_end(finder, (struct support){worst, .chart = PROFILE_STACK});
}

void find_profile_gaps(struct finder *finder) {
    const struct section *section = finder->section;
    const GPtrArray *entries = section->points->entries;
    g_autoptr(GHashTable) said = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < entries->len && g_hash_table_size(said) < MOST_FINDINGS_OF_RULE; i++) {
        const char *note = entry_note(entries->pdata[i], "profile_note");
        if (!note || !g_hash_table_add(said, (char *)note))
            continue;
        size_t others = 0;
        for (guint j = i + 1; j < entries->len; j++)
            others += g_strcmp0(entry_note(entries->pdata[j], "profile_note"), note) == 0;
        g_autofree char *name = entry_title_but(entries->pdata[i], NULL);
        finding_say(finder, "The profile of %s", name);
        if (others)
            finding_say(finder, " and of %zu more point%s", others, text_plural(others));
        finding_say(finder, " is not complete: %s.", note);
        finding_figure_of(finder, note, "points", cell_count(others + 1));
        finding_end(finder, (struct support){0});
    }
}

/* The cores that a rank kept busy, as the median over the rounds; NaN if they are too short to
 * tell. */
static double busy_cores(const struct entry *entry) {
    const GPtrArray *launches = entry->point->launches;
    g_autofree double *busy = g_new(double, launches->len + 1);
    size_t count = 0;
    for (guint i = 0; i < launches->len && !point_defines(entry->point, "cpu_seconds"); i++) {
        const struct launch *launch = launches->pdata[i];
        const double cpu = launch_value(launch, "cpu_seconds") / (double)entry->point->keys.ranks;
        if (cpu > 0.05 && isfinite(cpu))
            busy[count++] = cpu / launch->elapsed;
    }
    return sampling_median(busy, count);
}

/* A program that keeps far less than one core busy is waiting, which more threads may well help.
 * So is one whose profile shows several threads at work. */
void find_idle_threads(struct finder *finder) {
    const struct section *section = finder->section;
    const struct entry *widest = NULL;
    for (guint i = 0; i < section->points->measured->len; i++) {
        const struct entry *entry = section->points->measured->pdata[i];
        const double threads = (double)entry->point->keys.threads;
        const double busy =
            threads > (widest ? (double)widest->point->keys.threads : 1) ? busy_cores(entry) : NAN;
        if (busy > 0.2 && busy < 1.15 &&
            !(profile_figure(entry, "openmp_efficiency") * threads > 1.15))
            widest = entry;
    }
    if (!widest)
        return;
    const struct keys *keys = &widest->point->keys;
    say_place(finder, widest);
    finding_say(finder,
                "%s was given %s threads but kept only one core busy (%.2f by its CPU time). %s%s.",
                keys->ranks > 1 ? "each rank" : "the program", number_count(keys->threads).text,
                busy_cores(widest),
                entry_is_disturbed(widest)
                    ? "Other work on its cores may be the whole cause"
                    : "It may be built without OpenMP, ignore OMP_NUM_THREADS, or be mostly serial",
                entry_is_oversubscribed(widest) ? "; its threads also had to share cores" : "");
    finding_figure(finder, "busy_cores", cell_real(busy_cores(widest)));
    finding_end(finder, (struct support){.subject = widest});
}
