/* The terms that the search may use, and how likely each is before any data is seen. */
#include "common/forecast/terms.h"

#include <math.h>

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

static const struct choice *choices_for(const struct key_course *key) {
    if (key->kind == KIND_SIZE)
        return key->slope < 0 ? falling : growing;
    return key->kind == KIND_STRONG ? strong : key->kind == KIND_WEAK ? weak : none;
}

/* Under weak scaling a rate may count the work of all workers. Its inverse then falls with their
 * number, and is the usual law divided by that. */
static struct factor factor_for(const struct key_course *key, const struct choice *choice) {
    const bool pooled = key->kind == KIND_WEAK && key->slope < -0.3;
    return (struct factor){choice->factor.power - pooled, choice->factor.logs};
}

static bool suits(const struct key_course *key, const struct choice *choice) {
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
static void add_measured_powers(struct terms *terms, const struct key_course *key) {
    const int above = key->kind == KIND_SIZE && key->slope > 0 ? 14 : 1;
    for (int step = -1; step <= above; step++) {
        const double power = (round(key->slope / POWER_STEP) + step) * POWER_STEP;
        /* A gain beyond the number of workers comes from caches, and will not go on. */
        if ((key->kind == KIND_SIZE || power > -1) && power_near(terms, power) == terms->count)
            add(terms, (struct term){{{power, 0}}}, RARE);
    }
}

void terms_choose(struct terms *terms, const struct key_course keys[LAW_KEYS]) {
    const bool two = keys[1].kind != KIND_NONE;
    terms->count = 0;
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

double terms_odds(const struct terms *terms, const uint8_t *sum, size_t count) {
    double odds = count == 3 && memcmp(sum, terms->usl.terms, count) == 0 ? terms->usl.gain : 1;
    for (size_t t = 0; t < count; t++)
        odds *= terms->odds[sum[t]];
    return odds;
}

double terms_total_odds(const struct terms *terms, size_t count) {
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
