/* Rules on what a profile shows: the kind of loss, and the code to blame. */
#include "analysis/findings/findings.h"
#include "analysis/study/axes.h"
#include "analysis/study/breakdown.h"
#include "analysis/study/functions.h"
#include "common/format.h"

#include <math.h>

/* Less than these is not worth a sentence: a loss as a share of the time, and a part of a loss. */
static const double LEAST_LOSS = 0.02, LEAST_PART = 0.1;

/* ---- The kind of loss ---- */

/* "MPI_Allreduce (cg.c:141)" */
static void say_costliest_site(struct finder *finder, const struct entry *entry) {
    g_autoptr(GArray) sites = profile_sites(entry->point, SITES_OF_MPI);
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

static void explain_idle(struct finder *finder, const struct entry *entry) {
    finding_say(finder,
                "uneven work among threads: inside parallel regions they wait at barriers and "
                "locks, or for the runtime");
    g_autoptr(GArray) regions = profile_sites(entry->point, SITES_OF_REGIONS);
    if (!regions->len)
        return;
    const struct call_site *worst = &g_array_index(regions, struct call_site, 0);
    const double share = worst->seconds / profile_figure(entry, "profile_seconds");
    finding_say(finder, ". The worst region is %s%s, which costs %s of the time",
                g_str_has_prefix(worst->site, "region ") ? "" : "at ", worst->site,
                format_percent(share).text);
    finding_figure(finder, "region", cell_text(worst->site));
    finding_figure(finder, "region_loss", cell_share(share));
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

static void explain_span(struct finder *finder, const struct entry *entry) {
    const struct cell span = cell_quantity(profile_figure(entry, "profile_seconds"), "s"),
                      timed = cell_quantity(entry_estimate(entry, METRIC_TIME).median, "s");
    const bool has_mpi = !isnan(profile_figure(entry, "load_balance"));
    finding_say(finder,
                "the profile covers %s%s, but the program's own time is %s%s. So the profile does "
                "not explain that time. %s",
                format_value(span.value.median, "s").text,
                has_mpi ? " between MPI_Init and MPI_Finalize" : ", the whole run",
                format_value(timed.value.median, "s").text,
                profile_figure(entry, METRIC_TIMED_STEPS) > 0 ? " for each step" : "",
                has_mpi ? "Call MPI_Pcontrol(1) before the timed part, and MPI_Pcontrol(0) after it"
                        : "Make the timed part most of the run, as with more steps");
    finding_figure(finder, "profile_seconds", span);
    finding_figure(finder, "seconds", timed);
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
    if (!worst ||
        (most < LEAST_LOSS && worst->point->keys.cores == 1 && !profile_outlasts_time(worst)))
        return;
    finding_say_place(finder, worst);
    if (profile_outlasts_time(worst)) {
        explain_span(finder, worst);
    } else if (most < LEAST_LOSS) {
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

/* ---- The functions ---- */

static struct number_text core_seconds(struct finder *finder, const struct function_cost *cost,
                                       const char *name, double seconds) {
    finding_figure_of(finder, cost->function, name, cell_real(seconds));
    return format_number(seconds);
}

/* "assemble (fem.c) grows from 12.0 to 610 core-seconds, which is 58% of the loss." */
static void say_growth(struct finder *finder, const struct functions *functions,
                       const struct function_cost *cost) {
    const double part = cost->lost / functions->lost;
    finding_say(finder, "%s%s ", cost->file ? "" : "the time ", function_title(cost));
    if (finder->section->weak)
        finding_say(finder, "takes %s core-seconds more than the larger problem explains",
                    core_seconds(finder, cost, "lost", cost->lost).text);
    else
        finding_say(finder, "grows from %s to %s core-seconds",
                    core_seconds(finder, cost, "before", cost->before).text,
                    core_seconds(finder, cost, "core_seconds", cost->seconds).text);
    if (part < 1)
        finding_figure_of(finder, cost->function, "part", cell_share(part));
    finding_say(finder, ", which is %s of the loss.", part < 1 ? format_percent(part).text : "all");
}

static const struct function_cost *largest_growth(const struct functions *functions,
                                                  bool only_code) {
    const struct function_cost *largest = NULL;
    for (guint i = 0; i < functions->costs->len; i++) {
        const struct function_cost *cost = function_at(functions, i);
        if (cost->is_clear && (cost->file || !only_code) &&
            !g_str_equal(cost->function, OTHER_FUNCTIONS) &&
            cost->lost > (largest ? largest->lost : LEAST_PART * functions->lost))
            largest = cost;
    }
    return largest;
}

/* A serial function does not grow. It makes the other workers wait. */
static void say_serial_function(struct finder *finder, const struct functions *functions,
                                const struct entry *entry) {
    for (guint i = 0; i < functions->costs->len; i++) {
        const struct function_cost *cost = function_at(functions, i);
        if (!cost->is_serial ||
            cost->seconds * (entry_cpu_cores(entry) - 1) < 2 * LEAST_PART * functions->lost)
            continue;
        finding_say(finder,
                    " The costliest function that only one %s runs is %s, with %s core-seconds.",
                    entry->point->keys.threads <= 1 ? "rank"
                    : entry->point->keys.ranks <= 1 ? "thread"
                                                    : "rank, or one thread of each,",
                    function_title(cost), core_seconds(finder, cost, "serial", cost->seconds).text);
        return;
    }
}

static void explain_loss(struct finder *finder, const GPtrArray *series,
                         const struct functions *functions) {
    const struct entry *last = entries_last(series), *base = functions_base(last, series);
    const struct function_cost *largest = largest_growth(functions, false),
                               *code = largest_growth(functions, true);
    finding_say_series(finder, series, finder->section->processors);
    finding_say(finder, "from %.0f to %.0f %s, ", base->cores, last->cores,
                processors_word(finder->section, 2));
    if (!largest) {
        finding_say(finder, "no function has clearly more core-seconds: the loss is spread over "
                            "many, or the samples are too few.");
    } else {
        say_growth(finder, functions, largest);
        if (code && code != largest) {
            finding_say(finder, " Of the functions, ");
            say_growth(finder, functions, code);
        }
        if (!largest->file)
            say_serial_function(finder, functions, last);
    }
    finding_end(finder, (struct support){last, base, .chart = "functions", .is_minor = !largest});
}

/* It must be clearly ahead of the next. */
static void name_costliest(struct finder *finder, const struct entry *entry,
                           const struct functions *functions) {
    const struct function_cost *first = NULL, *second = &(struct function_cost){0};
    for (guint i = functions->costs->len; i-- > 0;)
        if (function_at(functions, i)->file) {
            second = first ? first : second;
            first = function_at(functions, i);
        }
    if (!first || first->seconds < LEAST_PART * functions->all ||
        first->seconds - second->seconds < 3 * sqrt(first->variance + second->variance))
        return;
    const double share = function_share(functions, first);
    finding_say_place(finder, entry);
    finding_say(finder, "the costliest function is %s, with %s of the samples.",
                function_title(first), format_percent(share).text);
    finding_figure_of(finder, first->function, "share", cell_share(share));
    finding_end(finder, (struct support){entry, .chart = "functions"});
}

static bool loses_more(const struct entry *entry, const struct functions *own,
                       const struct entry *other, const struct functions *others) {
    return entry->cores != other->cores ? entry->cores > other->cores
                                        : own->lost / own->all >= others->lost / others->all;
}

/* Of the series that end on the most cores, the one that loses most. */
void find_losing_function(struct finder *finder) {
    const double least = 0.05;
    g_autoptr(GPtrArray) all = section_function_series(finder->section);
    g_autoptr(GPtrArray) shown = thinned(all, MOST_FUNCTION_TABLES);
    const GPtrArray *worst = NULL;
    g_autoptr(Functions) most = NULL;
    for (guint i = 0; i < shown->len; i++) {
        const struct entry *last = entries_last(shown->pdata[i]);
        g_autoptr(Functions) own = entry_functions(last, shown->pdata[i]);
        if (profile_outlasts_time(last) ||
            (most && !loses_more(last, own, entries_last(worst), most)))
            continue;
        worst = shown->pdata[i];
        g_clear_pointer(&most, functions_destroy);
        most = g_steal_pointer(&own);
    }
    if (most && most->lost > least * most->all)
        explain_loss(finder, worst, most);
    else if (most)
        name_costliest(finder, entries_last(worst), most);
}
