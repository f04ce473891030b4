/* Why a program does not scale: the findings from profiles and from CPU time. */
#include "analysis/findings/rules.h"
#include "analysis/study/axes.h"
#include "analysis/study/breakdown.h"
#include "common/format.h"

#include <math.h>

/* "MPI_Allreduce (cg.c:141)" */
static char *costliest_site(const struct entry *entry) {
    g_autoptr(GArray) sites = profile_sites(entry->point);
    if (!sites->len)
        return g_strdup("MPI");
    const struct call_site *site = &g_array_index(sites, struct call_site, 0);
    return g_strdup_printf("%s (%s)", site->function, site->site);
}

/* A rank is named only if it was the busiest in most launches. */
static char *busiest_rank(const struct entry *entry) {
    g_autoptr(GArray) ranks =
        measurement_values(point_measurement(entry->point, "busiest_rank", NULL));
    const double rank = profile_figure(entry, "busiest_rank");
    guint votes = 0;
    for (guint i = 0; i < ranks->len; i++)
        votes += doubles_of(ranks)[i] == rank;
    return 2 * votes > ranks->len ? g_strdup_printf("rank %.0f", rank)
                                  : g_strdup("the busiest rank");
}

static char *explain_imbalance(const struct entry *entry) {
    g_autofree char *rank = busiest_rank(entry), *site = costliest_site(entry);
    const double factor = 1 / profile_figure(entry, "load_balance");
    return g_strdup_printf(
        "uneven work: %s computes %.*f times the mean, and the others wait in %s", rank,
        factor < 1.2 ? 2 : 1, factor, site);
}

static char *explain_communication(const struct entry *entry) {
    g_autofree char *site = costliest_site(entry);
    return g_strdup_printf("communication: even the busiest rank spends that long in MPI, and the "
                           "costliest call is %s",
                           site);
}

static char *explain_serial(G_GNUC_UNUSED const struct entry *entry) {
    return g_strdup("serial code: threads are idle outside OpenMP's parallel regions");
}

static char *explain_idle(G_GNUC_UNUSED const struct entry *entry) {
    return g_strdup("uneven work among threads: inside parallel regions they wait at barriers and "
                    "locks, or for the runtime");
}

static char *explain_computation(const struct entry *entry) {
    return g_strdup_printf(
        "slower computation: the useful work takes %.2f times the core-seconds that the "
        "base needs for as much, as when cores share memory bandwidth or repeat each other's work",
        1 / profile_figure(entry, "computation_scaling"));
}

/* Each cause takes its share of the time that those before it have left. */
static const struct cause {
    const char *efficiency;
    char *(*explain)(const struct entry *entry);
} causes[] = {
    {"communication_efficiency", explain_communication},
    {"load_balance", explain_imbalance},
    {"openmp_balance", explain_idle},
    {"openmp_serialisation", explain_serial},
    {"computation_scaling", explain_computation},
};

/* As a share of all workers' time. */
static double largest_loss(const struct entry *entry, const struct cause **largest) {
    double left = 1, most = 0;
    for (const struct cause *cause = causes; cause < causes + G_N_ELEMENTS(causes); cause++) {
        const double lost = left * fmax(0, 1 - profile_figure(entry, cause->efficiency));
        left -= lost;
        if (lost > most) {
            most = lost;
            *largest = cause;
        }
    }
    return most;
}

/* "64 cores", or "4 cores (mpi, size=1024)". */
static char *place_of(const struct entry *entry) {
    const double cores = entry_number(entry, "cores");
    g_autoptr(GPtrArray) keys = view_swept_but(entry->view, entry->section->processors);
    g_autofree char *name = entry_name(entry, keys);
    return g_strdup_printf("%g core%s%s%s%s", cores, text_plural((size_t)cores), *name ? " (" : "",
                           name, *name ? ")" : "");
}

/* On the most cores. */
void find_largest_loss(struct inquiry *inquiry) {
    const struct section *section = inquiry->section;
    g_autoptr(GPtrArray) profiled = profile_entries(section, "parallel_efficiency");
    const struct entry *worst = NULL;
    const struct cause *cause = NULL;
    double most = 0;
    for (guint i = 0; i < profiled->len; i++) {
        const struct entry *entry = profiled->pdata[i];
        const struct cause *own = NULL;
        const double loss = largest_loss(entry, &own);
        const double more = worst ? entry_number(entry, "cores") - entry_number(worst, "cores") : 1;
        if (more > 0 || (more == 0 && loss > most)) {
            worst = entry;
            cause = own;
            most = loss;
        }
    }
    if (!worst || (!cause && entry_number(worst, "cores") == 1))
        return;
    g_autofree char *place = place_of(worst);
    g_autofree char *why = cause && most >= 0.02 ? cause->explain(worst) : NULL;
    const struct grounds grounds = {.pair = {worst}, .chart = PROFILE_STACK};
    if (why)
        state(inquiry, grounds, "At %s, %s of the time is lost to %s.", place,
              format_percent(most).text, why);
    else
        state(inquiry, grounds, "At %s, the profile shows no cause that loses 2%% of the time.",
              place);
}

void find_profile_gaps(struct inquiry *inquiry) {
    const struct section *section = inquiry->section;
    const GPtrArray *entries = section->points->entries;
    g_autoptr(GHashTable) said = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < entries->len && g_hash_table_size(said) < MOST_STATEMENTS; i++) {
        const char *note = entry_note(entries->pdata[i], "profile_note");
        if (!note || !g_hash_table_add(said, (char *)note))
            continue;
        size_t others = 0;
        for (guint j = i + 1; j < entries->len; j++)
            others += g_strcmp0(entry_note(entries->pdata[j], "profile_note"), note) == 0;
        g_autofree char *name = entry_title_but(entries->pdata[i], NULL);
        g_autofree char *more =
            g_strdup_printf(" and of %zu more point%s", others, text_plural(others));
        state(inquiry, (struct grounds){0}, "The profile of %s%s is not complete: %s.", name,
              others ? more : "", note);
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
        const double cpu = launch_value(launch, "cpu_seconds") / entry_number(entry, "ranks");
        if (cpu > 0.05)
            busy[count++] = cpu / launch->elapsed;
    }
    return sampling_median(busy, count);
}

/* A program that keeps far less than one core busy is waiting, which more threads may well help.
 * So is one whose profile shows several threads at work. */
void find_idle_threads(struct inquiry *inquiry) {
    const struct section *section = inquiry->section;
    const struct entry *widest = NULL;
    for (guint i = 0; i < section->points->measured->len; i++) {
        const struct entry *entry = section->points->measured->pdata[i];
        const double threads = entry_number(entry, "threads");
        const double busy =
            threads > (widest ? entry_number(widest, "threads") : 1) ? busy_cores(entry) : NAN;
        if (busy > 0.2 && busy < 1.15 &&
            !(profile_figure(entry, "openmp_efficiency") * threads > 1.15))
            widest = entry;
    }
    if (!widest)
        return;
    g_autofree char *place = place_of(widest);
    const bool has_ranks = entry_number(widest, "ranks") > 1;
    state(inquiry, (struct grounds){.pair = {widest}},
          "At %s, %s was given %g threads but kept only one core busy (%.2f by its CPU "
          "time). %s%s.",
          place, has_ranks ? "each rank" : "the program", entry_number(widest, "threads"),
          busy_cores(widest),
          entry_is_disturbed(widest)
              ? "Other work on its cores may be the whole cause"
              : "It may be built without OpenMP, ignore OMP_NUM_THREADS, or be mostly serial",
          entry_is_oversubscribed(widest) ? "; its threads also had to share cores" : "");
}
