/* Laws of cost, and the search for those that a series of points allows. */
#include "common/statistics/law.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sf_gamma.h>
#include <math.h>
#include <stdint.h>

double factor_value(struct factor factor, double key) {
    double value = factor.power == 0 ? 1 : pow(key, factor.power);
    for (int i = 0; i < factor.logs; i++)
        value *= log2(key);
    return value;
}

double term_value(const struct term *term, const double keys[LAW_KEYS]) {
    return factor_value(term->factors[0], keys[0]) * factor_value(term->factors[1], keys[1]);
}

double law_value(const struct law *law, const double keys[LAW_KEYS]) {
    double sum = 0;
    for (size_t t = 0; t < law->count; t++)
        sum += law->weights[t] * term_value(&law->terms[t], keys);
    return sum;
}

int factor_compare(struct factor a, struct factor b) {
    return a.power == b.power ? a.logs - b.logs : a.power < b.power ? -1 : 1;
}

double law_weight(const struct law *law, struct factor factor) {
    for (size_t t = 0; t < law->count; t++)
        if (factor_compare(law->terms[t].factors[0], factor) == 0)
            return law->weights[t];
    return 0;
}

static void append_number(GString *text, const char *format, double value) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append(text, g_ascii_formatd(digits, sizeof digits, format, value));
}

static void append_power(GString *text, const char *name, double power) {
    g_string_append(text, name);
    if (power != 1)
        append_number(g_string_append_c(text, '^'), "%.3g", power);
}

char *factor_text(struct factor factor, const char *name) {
    const double power = fabs(factor.power);
    GString *text = g_string_new(NULL);
    if (power == 2 || power == 3)
        g_string_printf(text, "%s%s", name, power == 2 ? "²" : "³");
    else if (power > 0)
        append_power(text, name, power);
    g_autofree char *logarithm = g_strdup_printf("log%s %s", factor.logs > 1 ? "²" : "", name);
    if (factor.power < 0)
        g_string_prepend(g_string_prepend(text, factor.logs ? " / " : "/"),
                         factor.logs ? logarithm : "1");
    else if (factor.logs)
        g_string_append_printf(text, "%s%s", text->len ? " " : "", logarithm);
    return g_string_free(text->len ? text : g_string_append_c(text, '1'), false);
}

char *law_text(const struct law *law, const char *const names[LAW_KEYS]) {
    GString *text = g_string_new(NULL);
    for (size_t t = 0; t < law->count; t++) {
        append_number(g_string_append(text, t ? " + " : ""), "%.3g", law->weights[t]);
        for (size_t k = LAW_KEYS; k-- > 0;) {
            const struct factor factor = law->terms[t].factors[k];
            if (factor.power != 0)
                append_power(g_string_append_c(text, factor.power > 0 ? '*' : '/'), names[k],
                             fabs(factor.power));
            if (factor.logs)
                g_string_append_printf(text, "*log2(%s)%s", names[k], factor.logs > 1 ? "^2" : "");
        }
    }
    return g_string_free(text, false);
}

double karp_flatt(double speedup, double cores, double base_cores) {
    /* Past this pole, a large slowdown would get a negative fraction, as if it were superlinear. */
    const double divisor = speedup * (1 - 1 / cores) - (1 - 1 / base_cores);
    return divisor > 0 ? (1 / base_cores - speedup / cores) / divisor : NAN;
}

/* ---- The terms that the search may use, and their odds before any data is seen ---- */

struct key_trend {
    enum key_kind kind;
    double least; /* its smallest value */
    double slope; /* of log cost against log key, over all the data */
};

enum { MOST_TERMS = 255 };

struct terms {
    size_t count;
    struct term terms[MOST_TERMS];
    double odds[MOST_TERMS]; /* that a law has this term */

    /* The terms of the Universal Scalability Law are likelier together than their odds say. */
    struct {
        uint8_t terms[3];
        double gain; /* 1 for keys to which it does not apply */
    } usl;
};

#define SURE 10.0
#define USUAL 0.2
#define KNOWN 0.06
#define SELDOM 0.006
#define RARE 0.0006

static const double POWER_STEP = 0.05, USL_GAIN = 90;

struct choice {
    struct factor factor;
    double odds;
};

/* Each list ends with odds of 0. */
static const struct choice none[] = {{{0, 0}, 1}, {{0, 0}, 0}};

static const struct choice strong[] = {
    {{-1, 0}, SURE},          /* work that is shared out */
    {{-1, 1}, RARE},          /* the same, in a sort or a transform */
    {{-2.0 / 3, 0}, KNOWN},   /* the faces of a block in three dimensions */
    {{-0.5, 0}, 1.4 * KNOWN}, /* and in two, which is more usual */
    {{0, 0}, KNOWN},          /* serial work: with the first, Amdahl's law */
    {{0, 1}, KNOWN / 2},      /* a tree, as in a reduction */
    {{0.5, 0}, RARE},         /* a row of a square of workers */
    {{1, 0}, SELDOM},         /* each with all: with Amdahl's two, the Universal Scalability Law */
    {{1, 1}, RARE},           {{0, 0}, 0},
};

static const struct choice weak[] = {
    {{0, 0}, SURE},         {{0, 1}, USUAL},   {{0, 2}, SELDOM},
    {{1.0 / 3, 0}, SELDOM}, {{0.5, 0}, KNOWN}, {{1, 0}, USUAL},
    {{1, 1}, SELDOM},       {{2, 0}, RARE},    {{0, 0}, 0},
};

static const struct choice growing[] = {
    {{0, 0}, USUAL}, {{0, 1}, KNOWN},      {{0.5, 0}, SELDOM}, {{1, 0}, USUAL}, {{1, 1}, USUAL},
    {{1, 2}, RARE},  {{4.0 / 3, 0}, RARE}, {{1.5, 0}, SELDOM}, {{2, 0}, USUAL}, {{2, 1}, KNOWN},
    {{3, 0}, KNOWN}, {{3, 1}, RARE},       {{4, 0}, RARE},     {{0, 0}, 0},
};

/* The cost of one item, over which a fixed cost is spread: the inverse of a bandwidth. */
static const struct choice falling[] = {
    {{-3, 0}, SELDOM}, {{-2, 0}, KNOWN}, {{-1, 0}, USUAL}, {{-1, 1}, SELDOM}, {{-0.5, 0}, SELDOM},
    {{0, 0}, USUAL},   {{0, 1}, SELDOM}, {{1, 0}, SELDOM}, {{0, 0}, 0},
};

static const struct choice *choices_for(const struct key_trend *key) {
    if (key->kind == KIND_SIZE)
        return key->slope < 0 ? falling : growing;
    return key->kind == KIND_STRONG ? strong : key->kind == KIND_WEAK ? weak : none;
}

/* Under weak scaling a rate may count the work of all workers. Its inverse then falls with their
 * number, and is the usual law divided by that. */
static struct factor factor_for(const struct key_trend *key, const struct choice *choice) {
    const bool pooled = key->kind == KIND_WEAK && key->slope < -0.3;
    return (struct factor){choice->factor.power - pooled, choice->factor.logs};
}

static bool suits(const struct key_trend *key, const struct choice *choice) {
    return key->least >= 1 || !choice->factor.logs;
}

static void add(struct terms *terms, struct term term, double odds) {
    terms->terms[terms->count] = term;
    terms->odds[terms->count++] = odds;
}

/* The index of a plain power of the first key, or the count of terms. */
static size_t power_near(const struct terms *terms, double power) {
    size_t t = 0;
    while (t < terms->count && (terms->terms[t].factors[0].logs ||
                                fabs(terms->terms[t].factors[0].power - power) > POWER_STEP * 0.9))
        t++;
    return t;
}

/* For laws that the lists lack: the powers around the data's own slope, and those above it that a
 * constant may be hiding. */
static void add_measured_powers(struct terms *terms, const struct key_trend *key) {
    const int above = key->kind == KIND_SIZE && key->slope > 0 ? 14 : 1;
    for (int step = -1; step <= above; step++) {
        const double power = (round(key->slope / POWER_STEP) + step) * POWER_STEP;
        /* A gain beyond the number of workers comes from caches, and will not go on. */
        if ((key->kind == KIND_SIZE || power > -1) && power_near(terms, power) == terms->count)
            add(terms, (struct term){{{power, 0}}}, RARE);
    }
}

static void terms_choose(struct terms *terms, const struct key_trend keys[LAW_KEYS]) {
    const bool two = keys[1].kind != KIND_NONE;
    *terms = (struct terms){0};
    for (const struct choice *a = choices_for(&keys[0]); a->odds > 0; a++)
        for (const struct choice *b = choices_for(&keys[1]); b->odds > 0; b++) {
            const double odds = a->odds * b->odds;
            if (suits(&keys[0], a) && suits(&keys[1], b) && odds >= RARE / 2)
                add(terms, (struct term){{factor_for(&keys[0], a), factor_for(&keys[1], b)}}, odds);
        }
    terms->usl.gain = !two && keys[0].kind == KIND_STRONG ? USL_GAIN : 1;
    for (int power = -1; power <= 1; power++)
        terms->usl.terms[power + 1] = (uint8_t)power_near(terms, power);
    if (!two)
        add_measured_powers(terms, &keys[0]);
}

/* Of one sum, given by its terms' rising indexes. */
static double terms_odds(const struct terms *terms, const uint8_t *sum, size_t count) {
    double odds = count == 3 && memcmp(sum, terms->usl.terms, count) == 0 ? terms->usl.gain : 1;
    for (size_t t = 0; t < count; t++)
        odds *= terms->odds[sum[t]];
    return odds;
}

/* Of all sums with up to `count` terms. */
static double terms_total_odds(const struct terms *terms, size_t count) {
    double of_length[LAW_TERMS + 1] = {1}, total = 0;
    for (size_t t = 0; t < terms->count; t++)
        for (size_t length = count; length > 0; length--) {
            of_length[length] += of_length[length - 1] * terms->odds[t];
            total += of_length[length - 1] * terms->odds[t];
        }
    if (count >= 3 && terms->usl.gain > 1)
        total += terms_odds(terms, terms->usl.terms, 3) * (1 - 1 / terms->usl.gain);
    return total;
}

/* ---- The search ---- */

/* Errors are relative, so each point's row is divided by its value, and a sum of terms is a linear
 * least-squares fit to a column of ones. Each column is scaled to a top of 1, which makes a weight
 * the largest share that its term has of any point. The weights and the unknown scatter then
 * integrate out in closed form (Bayesian model averaging), from one table of inner products. */

/* So many of the likeliest sums of each length are tried with one term more. */
enum { BEAM_ONE_KEY = 16, BEAM_TWO_KEYS = 96 };

/* A term's share is as likely in one decade as in the next, down to about this. */
static const double SMALL_SHARE = 0.05;

/* A point counts for less once its own error is above what any law misses by. */
static const double USUAL_SCATTER = 0.02;

struct sum {
    uint8_t count, terms[LAW_TERMS]; /* rising */
    double evidence;                 /* a logarithm */
};

struct law_search {
    struct terms terms;
    size_t points;
    double noise;
    double scales[MOST_TERMS];
    double *products; /* of the columns with each other; the last is the column of ones */
    GArray *sums;     /* struct sum, the likeliest first */
    double evidence;
};

struct solution {
    double shares[LAW_TERMS];
    double root[LAW_TERMS][LAW_TERMS]; /* R, lower triangular, where R'R inverts the products */
    double squares, freedom;           /* of the residuals; `noise` counts as one of them */
};

static double *product(const struct law_search *search, size_t a, size_t b) {
    return &search->products[a * (search->terms.count + 1) + b];
}

/* Cholesky's method, written out because it runs thousands of times on at most four unknowns.
 * False if the points cannot tell the terms apart. */
static bool solve(const struct law_search *search, const struct sum *sum,
                  struct solution *solution) {
    const size_t ones = search->terms.count;
    *solution = (struct solution){.squares = *product(search, ones, ones),
                                  .freedom = (double)(search->points - sum->count + 1)};
    for (size_t i = 0; i < sum->count; i++) {
        double *row = solution->root[i], along = 0;
        const double whole = *product(search, sum->terms[i], sum->terms[i]);
        double rest = whole;
        row[i] = 1;
        for (size_t j = 0; j < i; j++) {
            double overlap = 0;
            for (size_t k = 0; k <= j; k++)
                overlap += solution->root[j][k] * *product(search, sum->terms[i], sum->terms[k]);
            for (size_t k = 0; k <= j; k++)
                row[k] -= overlap * solution->root[j][k];
            rest -= overlap * overlap;
        }
        if (!(rest > 1e-9 * whole))
            return false;
        const double scale = 1 / sqrt(rest);
        for (size_t k = 0; k <= i; k++)
            along += (row[k] *= scale) * *product(search, sum->terms[k], ones);
        for (size_t k = 0; k <= i; k++)
            solution->shares[k] += along * row[k];
        solution->squares -= along * along;
    }
    solution->squares = fmax(solution->squares, 0) + search->noise * search->noise;
    return true;
}

/* The normal distribution function, to within 0.01 and at a fraction of its cost. */
static double below(double z) {
    return z > 4 ? 1 : 1 / (1 + exp(-1.702 * z));
}

/* But for a factor that depends on the length alone. Minus infinity if a weight is clearly
 * negative. */
static double evidence_of(const struct law_search *search, const struct sum *sum) {
    struct solution solution;
    if (!solve(search, sum, &solution))
        return -INFINITY;
    double chance = terms_odds(&search->terms, sum->terms, sum->count);
    for (size_t t = 0; t < sum->count; t++) {
        double variance = 0;
        for (size_t i = t; i < sum->count; i++)
            variance += solution.root[i][t] * solution.root[i][t];
        const double share = solution.shares[t];
        const double error = sqrt(variance * solution.squares / solution.freedom);
        if (share < -error)
            return -INFINITY;
        const double density = 1 / ((fmax(share, error) + SMALL_SHARE) * log1p(1 / SMALL_SHARE));
        const double possible = below(share / error) - below((share - 2) / error);
        chance *= density * possible * solution.root[t][t];
    }
    return log(chance) - solution.freedom / 2 * log(solution.squares);
}

static void fill_products(struct law_search *search, const struct datum *points) {
    const size_t terms = search->terms.count, rows = search->points;
    g_autofree double *columns = g_new(double, (terms + 1) * rows);
    double *ones = &columns[terms * rows];
    for (size_t i = 0; i < rows; i++)
        ones[i] = fmin(1, fmax(USUAL_SCATTER, search->noise) / fmax(points[i].error, 1e-9));
    for (size_t t = 0; t < terms; t++) {
        double *column = &columns[t * rows], top = 0;
        for (size_t i = 0; i < rows; i++) {
            column[i] = term_value(&search->terms.terms[t], points[i].keys) / points[i].value;
            top = fmax(top, column[i]);
        }
        search->scales[t] = 1 / top;
        for (size_t i = 0; i < rows; i++)
            column[i] *= ones[i] / top;
    }
    search->products = g_new(double, (terms + 1) * (terms + 1));
    for (size_t a = 0; a <= terms; a++)
        for (size_t b = 0; b <= a; b++) {
            double total = 0;
            for (size_t i = 0; i < rows; i++)
                total += columns[a * rows + i] * columns[b * rows + i];
            *product(search, a, b) = *product(search, b, a) = total;
        }
}

static struct key_trend trend_of(enum key_kind kind, size_t key, const struct datum *points,
                                 size_t count) {
    double least = INFINITY, mean = 0, spread = 0, together = 0;
    if (kind == KIND_NONE)
        return (struct key_trend){kind, 1, 0};
    for (size_t i = 0; i < count; i++) {
        least = fmin(least, points[i].keys[key]);
        mean += log(points[i].keys[key]) / (double)count;
    }
    for (size_t i = 0; i < count; i++) {
        const double offset = log(points[i].keys[key]) - mean;
        spread += offset * offset;
        together += offset * log(points[i].value);
    }
    return (struct key_trend){kind, least, spread > 1e-12 ? together / spread : 0};
}

static gint likelier_first(gconstpointer a, gconstpointer b) {
    const double left = ((const struct sum *)a)->evidence,
                 right = ((const struct sum *)b)->evidence;
    return (left < right) - (left > right);
}

/* The sum with one more term, and a number that only it has; 0 if it had the term. */
static guint extend(struct sum *sum, uint8_t term) {
    size_t place = sum->count++;
    for (; place > 0 && sum->terms[place - 1] >= term; place--) {
        if (sum->terms[place - 1] == term)
            return 0;
        sum->terms[place] = sum->terms[place - 1];
    }
    sum->terms[place] = term;
    guint code = 0;
    for (size_t t = 0; t < sum->count; t++)
        code = code << 8 | (sum->terms[t] + 1U);
    return code;
}

static GArray *longer_sums(const struct law_search *search, const struct sum *sums, size_t count) {
    const double spare = (double)(search->points - sums->count) - 1;
    const double common =
        gsl_sf_lngamma((spare + 1) / 2) - (spare + 1) / 2 * log(G_PI) + log(search->noise);
    GArray *longer = g_array_new(false, false, sizeof(struct sum));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (size_t s = 0; s < count; s++)
        for (size_t t = 0; t < search->terms.count; t++) {
            struct sum sum = sums[s];
            const guint code = extend(&sum, (uint8_t)t);
            if (!code || !g_hash_table_add(seen, GUINT_TO_POINTER(code)))
                continue;
            sum.evidence = common + evidence_of(search, &sum);
            if (isfinite(sum.evidence))
                g_array_append_val(longer, sum);
        }
    g_array_sort(longer, likelier_first);
    return longer;
}

static const struct sum *sum_at(const struct law_search *search, size_t index) {
    return &g_array_index(search->sums, struct sum, index);
}

struct law_search *law_search_create(const enum key_kind kinds[LAW_KEYS],
                                     const struct datum *points, size_t count, double noise) {
    struct law_search *search = g_new(struct law_search, 1);
    search->points = count;
    search->noise = noise;
    search->sums = g_array_new(false, false, sizeof(struct sum));
    terms_choose(&search->terms, (struct key_trend[]){trend_of(kinds[0], 0, points, count),
                                                      trend_of(kinds[1], 1, points, count)});
    fill_products(search, points);

    const bool two = kinds[1] != KIND_NONE;
    const size_t longest = CLAMP(count - 1, 1, two ? LAW_TERMS : LAW_TERMS - 1);
    const size_t beam = two ? BEAM_TWO_KEYS : BEAM_ONE_KEY;
    for (size_t length = 1, first = 0; length <= longest; length++) {
        const size_t shorter = search->sums->len - first;
        if (length > 1 && !shorter)
            break;
        g_autoptr(GArray) sums =
            length == 1 ? longer_sums(search, &(struct sum){0}, 1)
                        : longer_sums(search, sum_at(search, first), MIN(shorter, beam));
        first = search->sums->len;
        g_array_append_vals(search->sums, sums->data, sums->len);
    }
    g_array_sort(search->sums, likelier_first);

    double total = 0;
    for (size_t s = 0; s < search->sums->len; s++)
        total += exp(sum_at(search, s)->evidence - sum_at(search, 0)->evidence);
    search->evidence = total > 0 ? sum_at(search, 0)->evidence +
                                       log(total / terms_total_odds(&search->terms, longest))
                                 : -INFINITY;
    return search;
}

void law_search_destroy(struct law_search *search) {
    if (!search)
        return;
    g_free(search->products);
    g_array_unref(search->sums);
    g_free(search);
}

double law_search_evidence(const struct law_search *search) {
    return search->evidence;
}

static struct law law_of(const struct law_search *search, const struct sum *sum,
                         const double *shares) {
    struct law law = {0};
    for (size_t t = 0; t < sum->count; t++)
        if (shares[t] > 0) {
            law.terms[law.count] = search->terms.terms[sum->terms[t]];
            law.weights[law.count++] = shares[t] * search->scales[sum->terms[t]];
        }
    return law;
}

struct law law_search_best(const struct law_search *search) {
    struct solution solution;
    solve(search, sum_at(search, 0), &solution);
    return law_of(search, sum_at(search, 0), solution.shares);
}

double law_search_scatter(const struct law_search *search) {
    struct solution solution;
    solve(search, sum_at(search, 0), &solution);
    return sqrt(solution.squares / solution.freedom);
}

static double gaussian(GRand *random) {
    return gsl_cdf_ugaussian_Pinv(g_rand_double_range(random, 1e-9, 1 - 1e-9));
}

/* From Student's distribution about the solution, again and again until no weight is negative.
 * The scatter is drawn by Wilson and Hilferty's form of chi-squared. */
static struct law draw(const struct law_search *search, const struct sum *sum, GRand *random) {
    struct solution solution;
    solve(search, sum, &solution);
    for (int attempt = 0; attempt < 32; attempt++) {
        const double spread = 2 / (9 * solution.freedom);
        const double root = fmax(0.2, 1 - spread + sqrt(spread) * gaussian(random));
        const double scatter = sqrt(solution.squares / (solution.freedom * root * root * root));
        double shares[LAW_TERMS];
        memcpy(shares, solution.shares, sizeof shares);
        for (size_t i = 0; i < sum->count; i++) {
            const double step = scatter * gaussian(random);
            for (size_t t = 0; t <= i; t++)
                shares[t] += step * solution.root[i][t];
        }
        const struct law law = law_of(search, sum, shares);
        if (law.count == sum->count)
            return law;
    }
    return law_search_best(search);
}

void law_search_draw(const struct law_search *search, GRand *random, struct law *laws,
                     size_t count) {
    const double top = sum_at(search, 0)->evidence;
    double total = 0, passed = 0;
    for (size_t s = 0; s < search->sums->len; s++)
        total += exp(sum_at(search, s)->evidence - top);
    for (size_t s = 0, drawn = 0; drawn < count; s++) {
        passed += exp(sum_at(search, s)->evidence - top);
        while (drawn < count && ((double)drawn + 0.5) / (double)count <= passed / total)
            laws[drawn++] = draw(search, sum_at(search, s), random);
    }
}
