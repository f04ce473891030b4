/* The table of units, and conversions between them. */
#include "common/unit.h"

#include <glib.h>
#include <math.h>
#include <string.h>

/* THINGS are counted by any other word, such as "updates". */
enum measure { NOTHING, THINGS, TIME, DATA, FLOP, OPERATIONS, FREQUENCY, ENERGY, POWER };

static const struct base_unit {
    const char *names;
    enum measure measure;
    double times, over;
} base_units[] = {
    {" s sec secs second seconds ", TIME, 1, 1},
    {" ms msec msecs millisec millisecs millisecond milliseconds milli-seconds ", TIME, 1, 1e3},
    {" us µs μs usec usecs microsec microsecs microsecond microseconds micro-seconds ", TIME, 1,
     1e6},
    {" ns nsec nsecs nanosec nanosecs nanosecond nanoseconds nano-seconds ", TIME, 1, 1e9},
    {" ps psec picosecond picoseconds ", TIME, 1, 1e12},
    {" m min mins minute minutes ", TIME, 60, 1},
    {" h hr hrs hour hours ", TIME, 3600, 1},
    {" d day days ", TIME, 86400, 1},
    {" b byte bytes ", DATA, 1, 1},
    {" kilobyte kilobytes ", DATA, 1e3, 1},
    {" megabyte megabytes ", DATA, 1e6, 1},
    {" gigabyte gigabytes ", DATA, 1e9, 1},
    {" bit bits ", DATA, 1, 8},
    {" f flop flops ", FLOP, 1, 1},
    {" op ops iops ", OPERATIONS, 1, 1},
    {" hz ", FREQUENCY, 1, 1},
    {" j joule joules ", ENERGY, 1, 1},
    {" wh ", ENERGY, 3600, 1},
    {" w watt watts ", POWER, 1, 1},
};

static const struct base_unit *find_base(const char *name) {
    g_autofree char *lower = g_ascii_strdown(name, -1);
    g_autofree char *word = g_strconcat(" ", lower, " ", NULL);
    for (size_t i = 0; !strchr(lower, ' ') && i < G_N_ELEMENTS(base_units); i++)
        if (strstr(base_units[i].names, word))
            return &base_units[i];
    return NULL;
}

bool unit_of_time(const char *name, struct time_unit *unit) {
    const struct base_unit *base = find_base(name);
    if (!base || base->measure != TIME)
        return false;
    *unit = (struct time_unit){base->times, base->over};
    return true;
}

/* ---- Reading a unit ---- */

struct prefix {
    int power; /* of 1000, or of 1024 */
    bool is_binary;
    const char *rest;
};

/* The power is 0 if the text starts with no prefix. */
static struct prefix prefix_of(const char *text) {
    static const char letters[] = "KMGTPE";
    const char *letter =
        *text ? strchr(letters, strchr("kmg", *text) ? g_ascii_toupper(*text) : *text) : NULL;
    if (!letter)
        return (struct prefix){.rest = text};
    return (struct prefix){(int)(letter - letters) + 1, text[1] == 'i',
                           text + 1 + (text[1] == 'i')};
}

/* What stands above or below the slash. */
struct term {
    enum measure measure;
    double size;
    const char *word; /* of THINGS */
};

/* One capital letter is a prefix, and no time. A small m is mega in "mflops", but not in "mW". */
static struct term term_of(const char *text) {
    const struct base_unit *base = find_base(text);
    if (base && (base->measure != TIME || text[1] || g_ascii_islower(*text)))
        return (struct term){base->measure, .size = base->times / base->over};
    const struct prefix prefix = prefix_of(text);
    base = find_base(*text == 'u' ? text + 1 : prefix.rest);
    if (base && (base->measure == ENERGY || base->measure == POWER) && strchr("mu", *text))
        return (struct term){base->measure, .size = base->times * (*text == 'm' ? 1e-3 : 1e-6)};
    if (!base || !prefix.power || base->measure == TIME)
        return (struct term){THINGS, 1, text};
    return (struct term){base->measure, .size = pow(prefix.is_binary ? 1024 : 1000, prefix.power) *
                                                base->times / base->over};
}

struct unit {
    char text[48]; /* cut at the slash */
    struct term above, below;
    bool may_be_rate; /* FLOPs are a count and FLOPS a rate, but few programs keep to that */
};

static const struct term one_second = {TIME, .size = 1};

/* A small b is a bit in "Gb/s" and "Mbps". In "12 Mb" and "mb/s", programs mean bytes. */
static void unit_read(struct unit *unit, const char *text) {
    g_strlcpy(unit->text, text, sizeof unit->text);
    char *name = unit->text, *slash = strchr(name, '/');
    const bool is_per_second = g_str_has_suffix(name, "bps") || g_str_has_suffix(name, "Bps");
    unit->below = slash           ? term_of(slash + 1)
                  : is_per_second ? one_second
                                  : (struct term){NOTHING, .size = 1};
    if (slash || is_per_second)
        *(slash ? slash : name + strlen(name) - strlen("ps")) = '\0';
    unit->above = term_of(name);
    if (g_str_equal(prefix_of(name).rest, "b") && unit->below.measure == TIME &&
        (is_per_second || !strchr("mg", *name)))
        unit->above.size /= 8;
    unit->may_be_rate = (unit->above.measure == FLOP || unit->above.measure == OPERATIONS) &&
                        !slash && g_ascii_tolower(name[strlen(name) - 1]) == 's';
}

bool unit_is_known(const char *text) {
    struct unit unit;
    unit_read(&unit, text);
    return unit.above.measure != THINGS;
}

/* ---- Converting ---- */

static bool is_same_word(const char *left, const char *right) {
    const size_t a = strlen(left) - (size_t)g_str_has_suffix(left, "s"),
                 b = strlen(right) - (size_t)g_str_has_suffix(right, "s");
    return a == b && g_ascii_strncasecmp(left, right, a) == 0;
}

/* Only the other word tells whether the first letter of "keys" or "Mkeys" is a prefix. */
static double ratio_of_words(const char *from, const char *to) {
    const struct prefix ours[] = {{.rest = from}, prefix_of(from)},
                        theirs[] = {{.rest = to}, prefix_of(to)};
    for (size_t i = 0; i < 4; i++) {
        const struct prefix a = ours[i % 2], b = theirs[i / 2];
        if ((i == 0 || *a.rest) && !(a.power && strchr("mg", *from)) &&
            !(b.power && strchr("mg", *to)) && is_same_word(a.rest, b.rest))
            return pow(1000, a.power - b.power);
    }
    return NAN;
}

static double ratio_of_terms(struct term from, struct term to) {
    if (from.measure != to.measure)
        return NAN;
    return from.measure == THINGS ? ratio_of_words(from.word, to.word) : from.size / to.size;
}

/* The 4K of `ls`, fio and SLURM is 4096 bytes, unless the unit asked for counts in thousands. */
static double ratio_of_prefix(struct prefix prefix, const struct unit *to) {
    const struct prefix asked = prefix_of(to->text);
    const enum measure measure = to->above.measure;
    if (measure == TIME || (measure == THINGS && asked.power && !strchr("mgPE", *to->text)))
        return measure == THINGS && asked.power == prefix.power ? 1 : NAN;
    const bool is_binary =
        prefix.is_binary || (measure == DATA && (!asked.power || asked.is_binary));
    const bool is_bits = measure == DATA && to->above.size < pow(1000, asked.power);
    return pow(is_binary ? 1024 : 1000, prefix.power) / (is_bits ? 8 : 1) / to->above.size;
}

/* Linux and GNU time print sizes in KiB, and call them kB. */
static bool is_linux_kilobyte(const struct unit *from, const struct unit *to) {
    return from->above.measure == DATA && from->below.measure == NOTHING &&
           from->above.size == 1000 && to->above.size == 1024;
}

static double convert(double value, struct unit *from, struct unit *to) {
    const struct prefix prefix = prefix_of(from->text);
    const bool is_prefix = prefix.power && !*prefix.rest && from->above.measure == THINGS;
    if (from->may_be_rate && to->below.measure == TIME)
        from->below = one_second;
    if (to->may_be_rate && from->below.measure == TIME)
        to->below = one_second;
    /* "12 ns/op" is a time, and "12k" leaves all but its prefix unsaid. */
    const bool is_time_each = from->above.measure == TIME && from->below.measure != TIME &&
                              to->below.measure != TIME &&
                              (from->below.measure == NOTHING || to->below.measure == NOTHING);
    const double below = is_time_each || (is_prefix && from->below.measure == NOTHING)
                             ? 1
                             : ratio_of_terms(from->below, to->below);
    const double above =
        is_prefix ? ratio_of_prefix(prefix, to) : ratio_of_terms(from->above, to->above);
    if (!isnan(above / below))
        return is_linux_kilobyte(from, to) ? value : value * above / below;
    /* Progress bars turn "it/s" into "s/it" when they are slow. */
    return ratio_of_terms(from->below, to->above) / ratio_of_terms(from->above, to->below) / value;
}

double unit_convert(double value, const char *from, const char *to) {
    if (g_str_equal(from, to))
        return value;
    struct unit ours, theirs;
    unit_read(&ours, from);
    unit_read(&theirs, to);
    const double converted = convert(value, &ours, &theirs);
    if (converted == value || !isfinite(converted))
        return isfinite(converted) ? value : NAN;
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.15g", converted), NULL);
}
