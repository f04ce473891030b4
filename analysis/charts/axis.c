/* The range and the ticks of an axis. */
#include "analysis/charts/axis.h"

#include "analysis/charts/chart.h"
#include "common/format.h"

#include <math.h>

struct axis axis_create(enum notation notation) {
    return (struct axis){.notation = notation, .least = INFINITY, .most = -INFINITY};
}

void axis_include(struct axis *axis, double value) {
    /* Nothing real is as large, and the ranges around it would overflow. */
    if (fabs(value) < 1e100) {
        axis->least = fmin(axis->least, value);
        axis->most = fmax(axis->most, value);
    }
}

bool axis_spans(const struct axis *axis, double factor) {
    return axis->least > 1e-100 && axis->most >= factor * axis->least;
}

struct number_text notation_format(enum notation notation, double value) {
    const bool is_count = fabs(value) < 1e12 && value == floor(value);
    return notation == NOTATION_PERCENT   ? format_percent(value)
           : notation == NOTATION_SECONDS ? format_value(value, "s")
           : is_count                     ? format_number(value)
                                          : format_prefixed(value, "");
}

/* On an axis that reaches `most`. Large sizes read best as a sweep writes them: 64k or 64Ki. */
static struct number_text key_label(double value, double most) {
    static const char *const prefixes[][2] = {
        {"", ""}, {"k", "Ki"}, {"M", "Mi"}, {"G", "Gi"}, {"T", "Ti"}};
    bool binary = fmod(value, 1000) != 0 && fmod(value, 1024) == 0;
    double base = binary ? 1024 : 1000;
    size_t index = 0;
    for (; most >= 1e5 && fabs(value) >= base && index + 1 < G_N_ELEMENTS(prefixes) &&
           (fabs(value) >= 1e6 || fmod(value * 4, base) == 0);
         index++)
        value /= base;
    struct number_text label;
    g_snprintf(label.text, sizeof label.text, "%.*g%s", value == floor(value) ? 6 : 5, value,
               prefixes[index][binary]);
    return label;
}

/* A tick's label is a format to gnuplot, so its per cent sign is doubled. */
static struct number_text tick_label(enum notation notation, double value, double high) {
    if (notation == NOTATION_PLAIN && high < 1e5)
        return key_label(value, high);
    if (notation != NOTATION_PERCENT)
        return format_tick(value, notation == NOTATION_SECONDS ? "s" : "");
    struct number_text label = format_tick(100 * value, "");
    g_strlcat(label.text, "%%", sizeof label.text);
    return label;
}

static void add_tick(GString *ticks, const char *label, double value) {
    g_string_append_printf(ticks, "%s\"%s\" %.9e", ticks->len ? ", " : "", label, value);
}

static char *commands(char letter, bool log, double low, double high, const GString *ticks) {
    /* The old range may not suit the new scale, nor the new range the old scale. */
    g_autofree char *scale = log ? g_strdup_printf("set logscale %c; ", letter) : g_strdup("");
    return g_strdup_printf("unset logscale %c; set %crange [%.6e:%.6e]; %sset %ctics (%s)", letter,
                           letter, low, high, scale, letter, ticks->str);
}

/* The least of 1, 2 and 5 times a power of ten that is not below `rough`. */
static double round_step(double rough) {
    double power = pow(10, floor(log10(rough)));
    return power * (rough <= power ? 1 : rough <= 2 * power ? 2 : rough <= 5 * power ? 5 : 10);
}

static void add_linear_ticks(GString *ticks, enum notation notation, double low, double high,
                             int most) {
    double step = round_step((high - low) / most), first = ceil(low / step);
    for (int i = 0; i <= most && (first + i) * step <= high; i++)
        add_tick(ticks, tick_label(notation, (first + i) * step, high).text, (first + i) * step);
}

static void add_log_ticks(GString *ticks, enum notation notation, double low, double high,
                          int most) {
    static const int multiples[] = {1, 2, 5};
    double decades = log10(high / low);
    if (decades < 0.8) {
        add_linear_ticks(ticks, notation, low, high, most - 1);
        return;
    }
    size_t each = 3 * decades <= MAX(most + 1, 6) ? G_N_ELEMENTS(multiples) : 1;
    int stride = (int)ceil(decades / most);
    for (int power = (int)floor(log10(low)); power <= (int)floor(log10(high)); power++)
        for (size_t i = 0; i < each && power % stride == 0; i++) {
            double value = multiples[i] * pow(10, power);
            if (value >= low && value <= high)
                add_tick(ticks, tick_label(notation, value, high).text, value);
        }
}

char *axis_commands(const struct axis *axis, char letter, int pixels) {
    g_autoptr(GString) ticks = g_string_new(NULL);
    int most = MAX(4, pixels / (letter == 'x' ? 64 : 30));
    double low = fmin(0, axis->least), high = fmax(0, axis->most);
    if (axis->log) {
        double margin = fmax(1.15, pow(axis->most / axis->least, 0.05));
        low = axis->least / margin;
        high = axis->most * margin;
        add_log_ticks(ticks, axis->notation, low, high, most);
    } else {
        double margin = high - low > 1e-100 ? 0.06 * (high - low) : 1;
        low -= low < 0 ? margin : 0;
        high += margin;
        add_linear_ticks(ticks, axis->notation, low, high, most);
    }
    return commands(letter, axis->log, low, high, ticks);
}

static double position(double value, bool log) {
    return log ? log10(value) : value;
}

/* The widest gap between neighbours, as a share of the whole. */
static double widest_gap(const double *values, guint count, bool log) {
    double widest = 0;
    for (guint i = 1; i < count; i++)
        widest = fmax(widest, position(values[i], log) - position(values[i - 1], log));
    return widest / (position(values[count - 1], log) - position(values[0], log));
}

/* As many as have room, from both ends inwards: the last value is the one that people look for. */
static void add_key_ticks(GString *ticks, const double *values, guint count, bool log,
                          double pixels_per_unit) {
    double taken = -INFINITY, most = values[count - 1];
    double last_half = (double)strlen(key_label(most, most).text) * CHARACTER_WIDTH / 2;
    double last = position(values[count - 1], log) * pixels_per_unit - last_half;
    for (guint i = 0; i < count; i++) {
        struct number_text label = key_label(values[i], most);
        double centre = position(values[i], log) * pixels_per_unit;
        double half = (double)strlen(label.text) * CHARACTER_WIDTH / 2;
        bool fits = i + 1 == count || (centre - half > taken + 6 && centre + half < last - 6);
        add_tick(ticks, fits ? label.text : "", values[i]);
        taken = fits ? centre + half : taken;
    }
}

char *axis_commands_for_key(const GArray *array, int pixels, bool *log) {
    const double *values = doubles_of(array);
    guint count = array->len;
    double least = values[0], most = values[count - 1];
    *log = least > 1e-100 && most >= 4 * least &&
           widest_gap(values, count, true) < widest_gap(values, count, false);

    double span = position(most, *log) - position(least, *log);
    double margin = span > 0 ? 0.05 * span : fmax(1, fabs(most) / 10);
    double low = *log ? least / pow(10, margin) : least - margin;
    double high = *log ? most * pow(10, margin) : most + margin;
    g_autoptr(GString) ticks = g_string_new(NULL);
    if (count <= (*log ? 24 : 12))
        add_key_ticks(ticks, values, count, *log, pixels / (span + 2 * margin));
    else if (*log)
        add_log_ticks(ticks, NOTATION_PLAIN, low, high, MAX(4, pixels / 64));
    else
        add_linear_ticks(ticks, NOTATION_PLAIN, low, high, MAX(5, pixels / 56));
    g_autofree char *axis = commands('x', *log, low, high, ticks);
    return g_strdup_printf("x_low = %.6e; x_high = %.6e; x_log = %d; %s", low, high, *log, axis);
}
