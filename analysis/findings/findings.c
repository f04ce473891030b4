/* The table of rules, and the ranking of what they find. */
#include "analysis/findings/findings.h"

#include "analysis/findings/rules.h"
#include "analysis/study/axes.h"
#include "analysis/study/fits.h"
#include "common/format.h"

/* The most telling first. */
static const struct rule {
    const char *name;
    void (*find)(struct inquiry *inquiry);
} rules[] = {
    {"forecast", find_forecasts},
    {"neighbours", find_neighbours},
    {"shared-cores", find_shared_cores},
    {"idle-threads", find_idle_threads},
    {"largest-loss", find_largest_loss},
    {"profile-gap", find_profile_gaps},
    {"best", find_best},
    {"slowdown", find_slowdowns},
    {"behaviour", find_behaviour},
    {"crossing", find_crossings},
    {"scaling-law", find_scaling_laws},
    {"growth", find_growth},
    {"efficiency", find_efficiencies},
    {"overhead", find_overheads},
    {"bound", find_bounds},
    {"range", find_ranges},
};

/* A rule's second statement comes after every rule's first, and so on. What is not sure waits one
 * such turn. */
enum { TURN = G_N_ELEMENTS(rules) };

static void finding_destroy(struct finding *finding) {
    g_free(finding->text);
    g_free(finding->figure);
    g_free(finding);
}

static char *figure_name(const struct section *section, const struct grounds *grounds) {
    if (!grounds->chart)
        return NULL;
    g_autofree char *subject = name_to_slug(grounds->chart);
    g_autofree char *axis = grounds->along ? name_to_slug(key_short_name(grounds->along)) : NULL;
    return g_strjoin("-", section->slug, subject, axis, NULL);
}

static char *doubts_about(const struct grounds *grounds) {
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    for (guint i = 0; grounds->entries && i < grounds->entries->len; i++)
        g_ptr_array_add(entries, grounds->entries->pdata[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(grounds->pair); i++)
        if (grounds->pair[i])
            g_ptr_array_add(entries, (struct entry *)grounds->pair[i]);
    return entries_doubts(entries, grounds->paired);
}

static int count_earlier(const struct inquiry *inquiry) {
    int count = 0;
    for (guint i = 0; i < inquiry->findings->len; i++) {
        const struct finding *other = inquiry->findings->pdata[i];
        count += other->section == inquiry->section && other->rule == inquiry->rule->name;
    }
    return count;
}

void state(struct inquiry *inquiry, struct grounds grounds, const char *format, ...) {
    GString *text = g_string_new(NULL);
    va_list arguments;
    va_start(arguments, format);
    g_string_vprintf(text, format, arguments);
    va_end(arguments);
    g_autofree char *doubts = doubts_about(&grounds);
    if (grounds.unsure)
        g_string_append(text, " There are too few samples to say how sure that is.");
    if (grounds.paired)
        g_string_append(text, " The launches were paired.");
    if (*doubts)
        g_string_append_printf(text, " This rests on points marked %s, so it may not hold.",
                               doubts);

    const bool sure = !grounds.unsure && !*doubts;
    struct finding *finding = g_new(struct finding, 1);
    *finding = (struct finding){
        .section = inquiry->section,
        .rule = inquiry->rule->name,
        .text = g_string_free(text, false),
        .figure = figure_name(inquiry->section, &grounds),
        .is_sure = sure,
        .rank = (int)(inquiry->rule - rules) +
                TURN * (count_earlier(inquiry) + !sure + MINOR_RANK * grounds.minor)};
    g_ptr_array_add(inquiry->findings, finding);
}

static void choose_problem(struct inquiry *inquiry) {
    const struct view *view = inquiry->view;
    for (guint k = 0; k < view->swept->len; k++) {
        char *name = view->swept->pdata[k];
        const enum role role = section_key(view->section, name)->role;
        const bool method = role == ROLE_METHOD || role == ROLE_RESOURCE;
        g_ptr_array_add(method ? inquiry->method_keys : inquiry->problem_keys, name);
    }
    g_autoptr(GPtrArray) problems = entries_split(view->measured, inquiry->problem_keys);
    guint chosen = problems->len - 1;
    for (guint i = 0; i < problems->len; i++)
        if (((const GPtrArray *)problems->pdata[i])->len > 1)
            chosen = i;
    inquiry->rivals = g_ptr_array_ref(problems->pdata[chosen]);
    g_autofree char *name = entry_name(entries_first(inquiry->rivals), inquiry->problem_keys);
    inquiry->where = *name ? g_strdup_printf("At %s, the", name) : g_strdup("The");
}

static void inquire(const struct section *section, GPtrArray *findings) {
    g_autoptr(GPtrArray) problem_keys = g_ptr_array_new(), method_keys = g_ptr_array_new();
    struct inquiry inquiry = {section,     section->objective, problem_keys,
                              method_keys, .rule = &rules[0],  .findings = findings};
    if (!inquiry.view->measured->len) {
        state(&inquiry, (struct grounds){0}, "No point has a %s that can be charted.",
              metric_title(inquiry.view->metric));
        return;
    }
    choose_problem(&inquiry);
    for (; inquiry.rule < rules + G_N_ELEMENTS(rules); inquiry.rule++)
        inquiry.rule->find(&inquiry);
    g_ptr_array_unref(inquiry.rivals);
    g_free(inquiry.where);
}

static int by_rank(const void *left, const void *right) {
    const struct finding *const *a = left, *const *b = right;
    return (*a)->leads == (*b)->leads ? (*a)->rank - (*b)->rank : (*b)->leads - (*a)->leads;
}

/* Five sections that each have a winner should not crowd out all else. */
static void choose_leading(const GPtrArray *findings) {
    int said[TURN] = {0};
    for (int chosen = 0; chosen < MOST_LEADING_FINDINGS; chosen++) {
        struct finding *next = NULL;
        int least = MINOR_RANK;
        for (guint i = 0; i < findings->len; i++) {
            struct finding *finding = findings->pdata[i];
            const int rank = finding->rank + TURN * said[finding->rank % TURN];
            if (!finding->leads && rank < least) {
                next = finding;
                least = rank;
            }
        }
        if (!next)
            return;
        next->leads = true;
        said[next->rank % TURN]++;
    }
}

GPtrArray *findings_of(const struct study *study) {
    GPtrArray *findings = g_ptr_array_new_with_free_func((GDestroyNotify)finding_destroy);
    for (guint s = 0; s < MIN(study->sections->len, MOST_SECTIONS); s++)
        inquire(study->sections->pdata[s], findings);
    choose_leading(findings);
    g_ptr_array_sort(findings, by_rank);
    return findings;
}
