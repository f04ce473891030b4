/* What a column's heading says. */
#include "analysis/import/headings.h"

#include "analysis/import/numerals.h"
#include "common/csv.h"
#include "common/number.h"
#include "common/results/timings.h"

static bool is_known(const char *name) {
    enum role role = ROLE_METRIC;
    return timings_is_fixed_column(name) || name_role(name, &role);
}

static bool has_family(const char *name) {
    return g_str_has_prefix(name, "param.") || g_str_has_prefix(name, "env.") ||
           g_str_has_prefix(name, "counter.");
}

/* Without the # of a header that was written as a comment. */
static char *bare(const char *text) {
    g_autofree char *whole = trimmed(csv_unguard(text));
    return trimmed(whole + (whole[0] == '#' && whole[1]));
}

static char *folded(const char *text) {
    g_autofree char *plain = bare(text);
    return has_family(plain) ? g_steal_pointer(&plain) : g_utf8_strdown(plain, -1);
}

/* Cuts "(ms)" or "[ms]" off a heading, and returns what was inside. */
static const char *cut_unit(char *name) {
    size_t length = strlen(name);
    char *open = strpbrk(name, "([");
    if (!open || open == name || !strchr(")]", name[length - 1]) || has_family(name))
        return "";
    name[length - 1] = *open = '\0';
    g_strchomp(name);
    return g_strstrip(open + 1);
}

bool heading_is(const char *text, const char *name) {
    g_autofree char *own = folded(text), *given = folded(name);
    if (g_ascii_strcasecmp(own, given) == 0)
        return true;
    cut_unit(own);
    return g_str_equal(own, given);
}

bool heading_is_among(const struct heading *heading, char *const *names) {
    for (; names && *names; names++)
        if (heading_is(heading->text, *names) || heading_is(heading->name, *names))
            return true;
    return false;
}

/* Returns whether `--column` gave the name. */
static bool find_name(struct heading *heading, const struct import_options *options) {
    g_autofree char *whole = folded(heading->text), *stem = folded(heading->label);
    const bool is_bracketed = !g_str_equal(heading->text, heading->label);
    const char *name = has_family(whole)                         ? whole
                       : is_known(g_strdelimit(stem, " -", '_')) ? stem
                       : is_bracketed                            ? whole
                                                                 : g_strdelimit(whole, " ", '_');
    bool is_replaced = g_str_equal(name, "source");
    for (char **mapping = options->columns; mapping && *mapping; mapping++) {
        const char *equals = strchr(*mapping, '=');
        g_autofree char *given = g_strndup(*mapping, (size_t)(equals - *mapping));
        g_autofree char *target = folded(given);
        if (heading_is(heading->text, equals + 1)) {
            heading->name = g_steal_pointer(&target);
            return true;
        }
        is_replaced |= g_str_equal(name, target);
    }
    heading->name = g_strconcat(is_replaced ? "file." : "", name, NULL);
    return false;
}

static enum claim claim_of(const struct heading *heading, const struct import_options *options) {
    if (g_str_equal(heading->name, METRIC_TIME))
        return CLAIM_SECONDS;
    if (heading->is_given &&
        (name_is_time_unit(heading->name) || g_str_equal(heading->name, "rate")))
        return CLAIM_GIVEN;
    if (heading->is_given || has_family(heading->name) ||
        heading_is_among(heading, options->keys) || heading_is_among(heading, options->ignored))
        return CLAIM_NONE;
    if (heading_is_among(heading, options->metrics))
        return CLAIM_METRIC;
    if (heading->is_rate)
        return CLAIM_RATE;
    return name_claim(heading->label,
                      heading->names_time
                          ? !*heading->unit || number_unit_seconds(heading->unit) > 0
                          : name_is_time_unit(heading->unit));
}

static char *unit_of(const struct heading *heading, const char *bracketed) {
    if (*bracketed)
        return g_strdup(bracketed);
    if (heading->is_rate) /* "GFLOP/s" is its own unit, and "throughput" has none */
        return g_strdup(g_regex_match_simple("/|ps$", heading->label, G_REGEX_CASELESS, 0)
                            ? heading->label
                            : "");
    g_autofree char *unit = name_time_unit(heading->label);
    const bool is_given = heading->is_given && !g_str_equal(heading->name, METRIC_TIME) &&
                          name_is_time_unit(heading->name);
    return g_strdup(!*unit && is_given ? heading->name : unit);
}

struct heading heading_read(const char *text, const struct import_options *options) {
    const bool is_metric = g_str_has_prefix(text, TIMINGS_METRIC);
    const char *own = text + (is_metric ? strlen(TIMINGS_METRIC) : 0);
    struct heading heading = {.text = bare(own), .label = bare(own), .is_metric = is_metric};
    const char *unit = cut_unit(heading.label);
    heading.is_given = find_name(&heading, options);
    heading.names_time = name_is_time(heading.label);
    /* "time/s" is a time in seconds. */
    heading.is_rate =
        *unit ? name_is_rate(unit) : !heading.names_time && name_is_rate(heading.text);
    heading.unit = unit_of(&heading, unit);
    heading.is_rate |= g_str_equal(heading.name, "rate");
    heading.claim = claim_of(&heading, options);
    if (is_metric && !heading.is_given) {
        g_free(heading.name);
        heading.name = g_strconcat(TIMINGS_METRIC, heading.label, NULL);
        heading.claim = CLAMP(heading.claim, CLAIM_METRIC, CLAIM_WHOLE_TIME);
        heading.claim = heading.claim == CLAIM_AVERAGE ? CLAIM_METRIC : heading.claim;
    }
    return heading;
}

void heading_clear(struct heading *heading) {
    g_free(heading->text);
    g_free(heading->label);
    g_free(heading->name);
    g_free(heading->unit);
}
