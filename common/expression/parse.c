/* From text to a tree, by recursive descent. */
#include "common/error.h"
#include "common/expression/expression.h"
#include "common/expression/tree.h"
#include "common/number.h"
#include "common/text.h"

#include <math.h>
#include <string.h>

#define BLANKS " \t"

enum { DEEPEST = 64 };

static const struct function functions[] = {
    {"sqrt", sqrtl, NULL},   {"cbrt", cbrtl, NULL}, {"log2", log2l, NULL}, {"round", roundl, NULL},
    {"floor", floorl, NULL}, {"ceil", ceill, NULL}, {"min", NULL, fminl},  {"max", NULL, fmaxl},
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

bool tree_read_number(const char *text, long double *number) {
    uint64_t count = 0;
    double real = 0;
    if (number_parse_count(text, &count))
        *number = count;
    else if (number_parse_real(text, &real))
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
    if (tree_read_number(leaf->text, &leaf->number))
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
