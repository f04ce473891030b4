/* Formulas and conditions: parsed into a tree, and evaluated in a scope. */
#include "common/expression/expression.h"

#include "common/error.h"
#include "common/number.h"
#include "common/text.h"

#include <math.h>
#include <string.h>

enum node_kind {
    NODE_NUMBER,
    NODE_NAME,
    NODE_WORD, /* a side of a comparison that has no blanks; its operand reads it as arithmetic */
    NODE_CALL,
    NODE_CHAIN, /* operands, each with the `sign` that joins it to those before */
    NODE_COMPARISON,
    NODE_AND,
    NODE_OR,
};

struct function {
    const char *name;
    long double (*of_one)(long double);
    long double (*of_several)(long double, long double);
};

struct expression {
    enum node_kind kind;
    GPtrArray *operands; /* struct expression */
    char sign;           /* + - * / ^ */
    long double number;  /* holds any count exactly */
    char *text;
    const struct function *function;
    bool less, equal, greater; /* the outcomes that make a comparison true */
};

/* ---- Parsing ---- */

#define BLANKS " \t"

enum { DEEPEST = 64 };

static const struct function functions[] = {
    {"sqrt", sqrtl, NULL},   {"cbrt", cbrtl, NULL},   {"log2", log2l, NULL},
    {"round", roundl, NULL}, {"floor", floorl, NULL}, {"ceil", ceill, NULL},
    {"min", NULL, fminl},    {"max", NULL, fmaxl},    {"abs", fabsl, NULL},
};

struct parser {
    const char *at;
    unsigned depth;
    GError **error;
};

static struct expression *node_create(enum node_kind kind, struct expression *first) {
    struct expression *node = g_new(struct expression, 1);
    *node = (struct expression){
        .kind = kind,
        .operands = g_ptr_array_new_with_free_func((GDestroyNotify)expression_destroy)};
    if (first)
        g_ptr_array_add(node->operands, first);
    return node;
}

void expression_destroy(struct expression *expression) {
    if (!expression)
        return;
    g_ptr_array_unref(expression->operands);
    g_free(expression->text);
    g_free(expression);
}

/* A count, such as 64Ki, a real or a percentage. */
static bool number_of_text(const char *text, long double *number) {
    uint64_t count = 0;
    double real = 0;
    if (number_parse_count(text, &count))
        *number = count;
    else if (number_parse_real(text, &real) || number_parse_percent(text, &real))
        *number = real;
    else
        return false;
    return true;
}

static char peek(struct parser *parser) {
    parser->at += strspn(parser->at, BLANKS);
    return *parser->at;
}

static bool take(struct parser *parser, char wanted) {
    const bool found = peek(parser) == wanted;
    parser->at += found;
    return found;
}

static bool take_keyword(struct parser *parser, const char *keyword) {
    const size_t length = strlen(keyword);
    const bool found = peek(parser) && g_ascii_strncasecmp(parser->at, keyword, length) == 0 &&
                       strchr(BLANKS "(", parser->at[length]);
    parser->at += found ? length : 0;
    return found;
}

static struct expression *expected(const struct parser *parser, const char *what) {
    if (*parser->at)
        bad_input(parser->error, "expected %s at \"%s\"", what, parser->at);
    else
        bad_input(parser->error, "expected %s at the end", what);
    return NULL;
}

static bool is_condition(const struct expression *node) {
    return node->kind >= NODE_COMPARISON;
}

/* NULL if no quote opens here, or it is never closed. */
static char *take_quoted(struct parser *parser) {
    const char quote = peek(parser), *start = parser->at + 1;
    const char *end = quote == '"' || quote == '\'' ? strchr(start, quote) : NULL;
    if (!end)
        return NULL;
    parser->at = end + 1;
    return g_strndup(start, (size_t)(end - start));
}

/* The letters and digits of a name or a number, with the sign in 1e-6. */
static char *take_token(struct parser *parser) {
    const bool is_number = g_ascii_isdigit(peek(parser)) || *parser->at == '.';
    const char *start = parser->at, *at = start;
    while (g_ascii_isalnum(*at) || *at == '_' || *at == '.' || *at & 0x80 ||
           (is_number && (*at == '+' || *at == '-') && g_ascii_tolower(at[-1]) == 'e'))
        at++;
    at += is_number && *at == '%';
    parser->at = at;
    return at > start ? g_strndup(start, (size_t)(at - start)) : NULL;
}

static struct expression *parse_or(struct parser *parser);
static struct expression *parse_sum(struct parser *parser);

/* Adds what was just parsed, which must be arithmetic. */
static bool add_term(const struct parser *parser, struct expression *node, char sign,
                     struct expression *term) {
    if (!term)
        return false;
    term->sign = sign;
    g_ptr_array_add(node->operands, term);
    return !is_condition(term) || bad_input(parser->error, "a comparison is no number");
}

static struct expression *parse_call(struct parser *parser, const char *name) {
    g_autoptr(Expression) call = node_create(NODE_CALL, NULL);
    const char *names[G_N_ELEMENTS(functions) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
        if (g_ascii_strcasecmp(names[i] = functions[i].name, name) == 0)
            call->function = &functions[i];
    if (!call->function) {
        g_autofree char *hint = text_suggest(name, names);
        bad_input(parser->error, "unknown function \"%s\"%s", name, hint);
        return NULL;
    }
    do
        if (!add_term(parser, call, 0, parse_sum(parser)))
            return NULL;
    while (call->function->of_several && take(parser, ','));
    return take(parser, ')') ? g_steal_pointer(&call) : expected(parser, "\")\"");
}

static struct expression *parse_primary(struct parser *parser) {
    if (take(parser, '(')) {
        g_autoptr(Expression) inner = parse_or(parser);
        return !inner || take(parser, ')') ? g_steal_pointer(&inner) : expected(parser, "\")\"");
    }
    g_autoptr(Expression) leaf = node_create(NODE_NAME, NULL);
    if ((leaf->text = take_quoted(parser)))
        return g_steal_pointer(&leaf);
    if (!(leaf->text = take_token(parser)))
        return expected(parser, "a number or a name");
    if (number_of_text(leaf->text, &leaf->number))
        leaf->kind = NODE_NUMBER;
    else if (take(parser, '('))
        return parse_call(parser, leaf->text);
    return g_steal_pointer(&leaf);
}

/* As in mathematics, -2^2 is -4 and 2^3^2 is 2^9. */
static struct expression *parse_power(struct parser *parser) {
    if (++parser->depth > DEEPEST) {
        bad_input(parser->error, "it is nested deeper than the limit of %d", DEEPEST);
        return NULL;
    }
    const bool is_negated = take(parser, '-');
    struct expression *first = is_negated ? node_create(NODE_NUMBER, NULL) : parse_primary(parser);
    if (first && (is_negated || take(parser, '^'))) {
        g_autoptr(Expression) chain = node_create(NODE_CHAIN, NULL);
        const bool fine = add_term(parser, chain, 0, first) &&
                          add_term(parser, chain, is_negated ? '-' : '^', parse_power(parser));
        first = fine ? g_steal_pointer(&chain) : NULL;
    }
    parser->depth--;
    return first;
}

static struct expression *parse_chain(struct parser *parser, const char *signs,
                                      struct expression *(*parse_term)(struct parser *parser)) {
    struct expression *first = parse_term(parser);
    if (!first || !peek(parser) || !strchr(signs, *parser->at))
        return first;
    g_autoptr(Expression) chain = node_create(NODE_CHAIN, NULL);
    bool fine = add_term(parser, chain, 0, first);
    while (fine && peek(parser) && strchr(signs, *parser->at)) {
        const char sign = *parser->at++;
        fine = add_term(parser, chain, sign, parse_term(parser));
    }
    return fine ? g_steal_pointer(&chain) : NULL;
}

static struct expression *parse_product(struct parser *parser) {
    return parse_chain(parser, "*/", parse_power);
}

static struct expression *parse_sum(struct parser *parser) {
    return parse_chain(parser, "+-", parse_product);
}

static bool take_operator(struct parser *parser, struct expression *comparison) {
    static const struct {
        const char *text;
        bool less, equal, greater;
    } operators[] = {{"<=", true, true, false}, {">=", false, true, true},
                     {"!=", true, false, true}, {"==", false, true, false},
                     {"=", false, true, false}, {"<", true, false, false},
                     {">", false, false, true}};
    for (size_t i = 0; peek(parser) && i < G_N_ELEMENTS(operators); i++) {
        if (strncmp(parser->at, operators[i].text, strlen(operators[i].text)) == 0) {
            parser->at += strlen(operators[i].text);
            comparison->less = operators[i].less;
            comparison->equal = operators[i].equal;
            comparison->greater = operators[i].greater;
            return true;
        }
    }
    return false;
}

static bool ends_left_side(struct parser parser) {
    return take_operator(&parser, &(struct expression){0});
}

static bool ends_right_side(struct parser parser) {
    return !peek(&parser) || !strchr("+-*/^(,", *parser.at);
}

/* Keys and values such as g++, -O2 and gcc-12 need no quotes. So a side without blanks is kept as
 * a word, and only the point at hand tells whether it is arithmetic. */
static struct expression *parse_side(struct parser *parser, bool is_left) {
    struct parser ahead = *parser;
    g_autoptr(Expression) word = node_create(NODE_WORD, NULL);
    if (!(word->text = take_quoted(&ahead)) && !strchr(is_left ? "\"'(" : "\"'", peek(&ahead))) {
        const char *start = ahead.at;
        int open = 0;
        for (; !strchr(is_left ? BLANKS "<>=!" : BLANKS "<>=", *ahead.at); ahead.at++) {
            if (*ahead.at == ')' && open == 0 && parser->depth)
                break;
            open += (*ahead.at == '(') - (*ahead.at == ')');
        }
        if (ahead.at > start && (open <= 0 || !*ahead.at)) {
            word->text = g_strndup(start, (size_t)(ahead.at - start));
            struct parser inner = {word->text, parser->depth, NULL};
            g_autoptr(Expression) formula =
                is_left && !ends_left_side(ahead) ? NULL : parse_sum(&inner);
            if (formula && !*inner.at)
                g_ptr_array_add(word->operands, g_steal_pointer(&formula));
        }
    }
    if (!word->text || !(is_left ? ends_left_side(ahead) : ends_right_side(ahead)))
        return parse_sum(parser);
    parser->at = ahead.at;
    return g_steal_pointer(&word);
}

static struct expression *parse_comparison(struct parser *parser) {
    g_autoptr(Expression) comparison = node_create(NODE_COMPARISON, NULL);
    struct expression *left = parse_side(parser, true);
    if (!left || !take_operator(parser, comparison))
        return left;
    return add_term(parser, comparison, 0, left) &&
                   add_term(parser, comparison, 0, parse_side(parser, false))
               ? g_steal_pointer(&comparison)
               : NULL;
}

static struct expression *parse_junction(struct parser *parser, enum node_kind kind,
                                         struct expression *(*parse_part)(struct parser *parser)) {
    g_autoptr(Expression) junction = node_create(kind, NULL);
    for (bool more = true; more;) {
        struct parser start = *parser;
        struct expression *part = parse_part(parser);
        more = part && take_keyword(parser, kind == NODE_AND ? "and" : "or");
        if (!part || (!more && junction->operands->len == 0))
            return part;
        g_ptr_array_add(junction->operands, part);
        if (!is_condition(part) && peek(&start))
            return expected(&start, "a comparison such as size > 1000");
    }
    return g_steal_pointer(&junction);
}

static struct expression *parse_and(struct parser *parser) {
    return parse_junction(parser, NODE_AND, parse_comparison);
}

static struct expression *parse_or(struct parser *parser) {
    return parse_junction(parser, NODE_OR, parse_and);
}

struct expression *expression_parse_condition(const char *text, GError **error) {
    struct parser parser = {text, 0, error};
    g_autoptr(Expression) condition = parse_or(&parser);
    if (condition && !is_condition(condition))
        return expected(&(struct parser){text, 0, error}, "a comparison such as size > 1000");
    return condition && peek(&parser) ? expected(&parser, "\"and\" or \"or\"")
                                      : g_steal_pointer(&condition);
}

struct expression *expression_parse_formula(const char *text, GError **error) {
    struct parser parser = {text, 0, error};
    g_autoptr(Expression) formula = node_create(NODE_CHAIN, NULL);
    if (!add_term(&parser, formula, 0, parse_sum(&parser)))
        return NULL;
    return peek(&parser) ? expected(&parser, "one of + - * / ^") : g_steal_pointer(&formula);
}

/* ---- Evaluating ---- */

#define METRIC_PREFIX "metric."

struct value {
    const char *text;   /* NULL for a measured number or a result */
    long double number; /* NaN for text that is no number */
    bool has_case;
};

static const struct expression *operand(const struct expression *node, guint index) {
    return node->operands->pdata[index];
}

static struct value value_of_text(const char *text) {
    struct value value = {text, NAN, true};
    number_of_text(text, &value.number);
    return value;
}

/* Shoal's own keys, and their words, have no letter case. The user's, which have a dot, do. */
static bool find_key(const struct keys *keys, const char *name, struct value *value) {
    const size_t folded = strcspn(name, ".");
    g_autofree char *key = g_strdup(name);
    for (size_t i = 0; i < folded; i++)
        key[i] = g_ascii_tolower(key[i]);
    const char *text = keys_get(keys, key);
    if (text && keys_hide(keys, key))
        text = NULL;
    const bool has_case = !text || name[folded] || g_str_equal(key, KEY_NAME(label));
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
            *value = (struct value){scope->metrics[i].word, scope->metrics[i].value, true};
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

static bool find_sides(const struct expression *node, const struct scope *scope,
                       struct value sides[2], GError **error) {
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
    return true;
}

static bool compare(const struct expression *node, const struct scope *scope, GError **error) {
    struct value sides[2] = {0};
    /* `label = ""` picks the points that have no label. */
    if (operand(node, 0)->kind == NODE_WORD && g_strcmp0(operand(node, 1)->text, "") == 0 &&
        !scope_knows(scope, operand(node, 0)->text))
        return node->equal;
    if (!find_sides(node, scope, sides, error))
        return false;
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
        else if (i == 0 || !number_of_text(part->text, &number))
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

static const char *value_text(struct value value) {
    g_autofree char *number = g_strdup_printf("%.5Lg", value.number);
    return g_intern_string(isnan(value.number) && value.text ? value.text : number);
}

/* In `180 <= bandwidth`, the value is on the right. */
static struct shortfall shortfall_of(const struct expression *node, const struct scope *scope) {
    static const char *const relations[2][2][2] = {/* by less, equal and greater */
                                                   {{"", "above "}, {"", "at least "}},
                                                   {{"below ", "other than "}, {"at most ", ""}}};
    long double number = 0;
    const guint own =
        operand(node, 0)->kind == NODE_NUMBER ||
        (operand(node, 0)->kind == NODE_WORD && number_of_text(operand(node, 0)->text, &number));
    const struct expression *side = operand(node, own);
    g_autofree char *values =
        expression_describe_values(side->kind == NODE_WORD ? node : side, scope);
    g_autofree char *what = side->text && side->kind != NODE_CALL
                                ? g_strdup(side->text)
                                : g_strconcat("the formula of ", values, NULL);
    struct value sides[2] = {0};
    if (!find_sides(node, scope, sides, NULL))
        return (struct shortfall){g_intern_string(what), "without a value", "a number"};
    g_autofree char *bound = g_strconcat(
        relations[own ? node->greater : node->less][node->equal][own ? node->less : node->greater],
        value_text(sides[!own]), NULL);
    return (struct shortfall){g_intern_string(what), value_text(sides[own]),
                              g_intern_string(bound)};
}

static void add_shortfalls(const struct expression *node, const struct scope *scope, GArray *all) {
    if (expression_holds(node, scope, NULL))
        return;
    if (node->kind == NODE_COMPARISON)
        g_array_append_vals(all, (struct shortfall[]){shortfall_of(node, scope)}, 1);
    for (guint i = 0; node->kind != NODE_COMPARISON && i < node->operands->len; i++)
        add_shortfalls(operand(node, i), scope, all);
}

GArray *expression_shortfalls(const struct expression *condition, const struct scope *scope) {
    GArray *all = g_array_new(false, false, sizeof(struct shortfall));
    add_shortfalls(condition, scope, all);
    return all;
}
