/* What an expression comes to in a scope. */
#include "common/error.h"
#include "common/expression/expression.h"
#include "common/expression/tree.h"
#include "common/number.h"

#include <math.h>
#include <string.h>

#define METRIC_PREFIX "metric."

struct value {
    const char *text;   /* NULL for a metric or a result */
    long double number; /* NaN for text that is no number */
    bool has_case;
};

static const struct expression *operand(const struct expression *node, guint index) {
    return node->operands->pdata[index];
}

static struct value value_of_text(const char *text) {
    struct value value = {text, NAN, true};
    tree_read_number(text, &value.number);
    return value;
}

/* Shoal's own keys, and their words, have no letter case. The user's, which have a dot, do. */
static bool find_key(const struct keys *keys, const char *name, struct value *value) {
    const size_t folded = strcspn(name, ".");
    g_autofree char *key = g_strdup(name);
    for (size_t i = 0; i < folded; i++)
        key[i] = g_ascii_tolower(key[i]);
    const char *text = keys_get(keys, key);
    const bool has_case = !text || name[folded] || g_str_equal(key, "label");
    if (!text && !(text = keys_member(keys, FAMILY_PARAM, name)))
        return false;
    *value = value_of_text(text);
    value->has_case = has_case;
    return true;
}

/* Coordinates, and the keys of a foreign file, keep the case in which they came. */
static bool find_in_any_case(const struct record *record, const char *name, struct value *value) {
    for (size_t i = 0; record && !strchr(name, '.') && i < record_size(record); i++) {
        if (g_ascii_strcasecmp(record_name_at(record, i), name) == 0) {
            *value = value_of_text(record_value_at(record, i));
            value->has_case = false;
            return true;
        }
    }
    return false;
}

static bool find(const struct scope *scope, const char *name, struct value *value) {
    if (g_str_has_prefix(name, METRIC_PREFIX))
        name += strlen(METRIC_PREFIX);
    else if ((scope->keys && (find_key(scope->keys, name, value) ||
                              find_in_any_case(scope->keys->own, name, value))) ||
             find_in_any_case(scope->coordinates, name, value))
        return true;
    for (size_t i = 0; i < scope->metric_count; i++) {
        if (g_ascii_strcasecmp(scope->metrics[i].name, name) == 0) {
            *value = (struct value){.number = scope->metrics[i].value};
            return true;
        }
    }
    return false;
}

bool scope_knows(const struct scope *scope, const char *name) {
    return find(scope, name, &(struct value){0});
}

static bool combine(char sign, double *result, double term, GError **error) {
    if (sign == '/' && term == 0)
        return bad_input(error, "division by zero");
    *result = sign == '+'   ? *result + term
              : sign == '-' ? *result - term
              : sign == '*' ? *result * term
              : sign == '/' ? *result / term
                            : pow(*result, term);
    return isfinite(*result) || bad_input(error, "%c has no finite result", sign);
}

/* Functions work in long double, so that cbrt(27) is 3 to the last bit of a double. */
static bool calculate(const struct expression *node, const struct scope *scope, double *result,
                      GError **error) {
    if (node->kind == NODE_NUMBER || node->kind == NODE_NAME) {
        struct value value = {.number = node->number};
        if (node->kind == NODE_NAME && !find(scope, node->text, &value))
            return false;
        *result = (double)value.number;
        return !isnan(*result) ||
               bad_input(error, "%s is \"%s\", which is no number", node->text, value.text);
    }
    if (!calculate(operand(node, 0), scope, result, error))
        return false;
    for (guint i = 1; i < node->operands->len; i++) {
        double term = 0;
        if (!calculate(operand(node, i), scope, &term, error))
            return false;
        if (node->function)
            *result = (double)node->function->of_several(*result, term);
        else if (!combine(operand(node, i)->sign, result, term, error))
            return false;
    }
    if (!node->function || !node->function->of_one)
        return true;
    const double argument = *result;
    *result = (double)node->function->of_one(argument);
    return isfinite(*result) || bad_input(error, "%s(%s) has no finite result",
                                          node->function->name, number_real(argument).text);
}

bool expression_value(const struct expression *formula, const struct scope *scope, double *value,
                      GError **error) {
    return calculate(formula, scope, value, error);
}

static bool all_are_known(const struct expression *node, const struct scope *scope) {
    for (guint i = 0; i < node->operands->len; i++)
        if (!all_are_known(operand(node, i), scope))
            return false;
    return node->kind != NODE_NAME || scope_knows(scope, node->text);
}

/* The arithmetic that a side of a comparison stands for; NULL if it is a name or a word. */
static const struct expression *arithmetic_of(const struct expression *side, bool is_left,
                                              const struct scope *scope) {
    if (side->kind != NODE_WORD)
        return side;
    const struct expression *formula = side->operands->len ? operand(side, 0) : NULL;
    if (!formula || (is_left && (formula->kind == NODE_NAME || scope_knows(scope, side->text))))
        return NULL;
    return is_left || (formula->kind != NODE_NUMBER && all_are_known(formula, scope)) ? formula
                                                                                      : NULL;
}

static bool compare(const struct expression *node, const struct scope *scope, GError **error) {
    struct value sides[2] = {0};
    /* `label = ""` picks the points that have no label. */
    if (operand(node, 0)->kind == NODE_WORD && g_strcmp0(operand(node, 1)->text, "") == 0 &&
        !scope_knows(scope, operand(node, 0)->text))
        return node->equal;
    for (guint i = 0; i < 2; i++) {
        const struct expression *side = operand(node, i);
        const struct expression *formula = arithmetic_of(side, i == 0, scope);
        double number = 0;
        if (i == 1 && side->kind == NODE_WORD && (!formula || isnan(sides[0].number)))
            sides[i] = value_of_text(side->text);
        else if (formula ? !calculate(formula, scope, &number, error)
                         : !find(scope, side->text, &sides[i]))
            return false;
        else if (formula)
            sides[i].number = number;
    }
    const struct value left = sides[0], right = sides[1];
    if (!isnan(left.number) && !isnan(right.number))
        return left.number < right.number   ? node->less
               : left.number > right.number ? node->greater
                                            : node->equal;
    /* Words have no order. */
    const bool same = left.text && right.text &&
                      (left.has_case ? strcmp : g_ascii_strcasecmp)(left.text, right.text) == 0;
    return same ? node->equal : node->less && node->greater;
}

bool expression_holds(const struct expression *condition, const struct scope *scope,
                      GError **error) {
    if (condition->kind == NODE_COMPARISON)
        return compare(condition, scope, error);
    const bool decisive = condition->kind == NODE_OR;
    for (guint i = 0; i < condition->operands->len; i++) {
        g_autoptr(GError) fault = NULL;
        const bool holds = expression_holds(operand(condition, i), scope, &fault);
        if (fault)
            g_propagate_error(error, g_error_copy(fault));
        if (fault || holds == decisive)
            return holds;
    }
    return !decisive;
}

static void add_mentions(const struct expression *node, const struct scope *scope,
                         GArray *mentions) {
    struct mention mention = {.name = node->kind == NODE_NAME ? node->text : NULL};
    for (guint i = 0; i < node->operands->len; i++) {
        const struct expression *part = operand(node, i);
        const struct expression *formula = arithmetic_of(part, i == 0, scope);
        long double number = 0;
        if (formula)
            add_mentions(formula, scope, mentions);
        else if (mention.name)
            mention = (struct mention){mention.name, part->text, node->less != node->greater};
        else if (i == 0 || !tree_read_number(part->text, &number))
            mention.name = part->text; /* only a name or a number can equal arithmetic */
    }
    if (mention.name)
        g_array_append_val(mentions, mention);
}

GArray *expression_mentions(const struct expression *expression, const struct scope *scope) {
    GArray *mentions = g_array_new(false, false, sizeof(struct mention));
    add_mentions(expression, scope, mentions);
    return mentions;
}

char *expression_describe_values(const struct expression *expression, const struct scope *scope) {
    g_autoptr(GArray) mentions = expression_mentions(expression, scope);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < mentions->len; i++) {
        const char *name = g_array_index(mentions, struct mention, i).name;
        struct value value = {"unknown", NAN, false};
        find(scope, name, &value);
        if (g_hash_table_add(seen, (char *)name))
            g_string_append_printf(text, "%s%s = %s", text->len ? ", " : "", name,
                                   value.text ? value.text
                                              : number_real((double)value.number).text);
    }
    return g_string_free(text, false);
}
