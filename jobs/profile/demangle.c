#include "jobs/profile/demangle.h"

#include "common/text.h"

#include <dlfcn.h>
#include <stdlib.h>

struct rewrite {
    const char *pattern, *replacement;
};

/* Takes the text. The list ends with {0}. */
static char *rewritten(char *text, const struct rewrite *rules) {
    for (const struct rewrite *rule = rules; rule->pattern; rule++) {
        char *next = g_regex_replace(text_regex(rule->pattern, G_REGEX_RAW), text, -1, 0,
                                     rule->replacement, 0, NULL);
        if (next)
            g_free(text);
        text = next ? next : text;
    }
    return text;
}

/* A machine that runs C++ has its library. */
static char *from_cxx(const char *symbol) {
    static const struct rewrite rules[] = {
        {"\\(anonymous namespace\\)::|\\[abi:\\w+\\]|::h[0-9a-f]{16}$", ""},
        {"(?<!operator|operator<)(<(?:[^<>]++|(?1))*>)", "<>"},
        {"(?<!operator)(\\((?:[^()]++|(?1))*\\))( const| volatile| &&?)*", ""},
        {"^.* (?=\\S*operator)|^(?!.*operator).* ", ""}, /* the type that a template returns */
        {0}};
    void *library = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NODELETE);
    if (!library)
        return g_strdup(symbol);
    char *(*const demangle)(const char *, char *, size_t *, int *) =
        dlsym(library, "__cxa_demangle");
    char *plain = demangle ? demangle(symbol, NULL, NULL, NULL) : NULL;
    char *name = plain ? rewritten(g_strdup(plain), rules) : g_strdup(symbol);
    free(plain);
    dlclose(library);
    return name;
}

char *demangled(const char *symbol) {
    /* What a compiler splits off or copies has a suffix: ._omp_fn.0, .omp_outlined, .cold. Other
     * dots are part of the name, as in Go and in Fortran's submodules. */
    static const struct rewrite suffixes[] = {
        {"(@|^__omp_outlined|\\.(_?omp_\\w+|cold|part|isra|constprop|lto_priv|localalias|llvm|__"
         "uniq"
         "|specialized|(simd)?clone|extracted|default|(arch_|avx|sse|fma)\\w*|[A-Z]|DIR|\\d+)\\b)."
         "*",
         ""},
        {"^L_(\\w+?)_\\d+__par_\\w+$", "\\1"}, /* Intel's classic compilers */
        {0}};
    static const struct rewrite fortran[] = {
        {"^__(\\w+?)(?:\\.\\w+?)?_MOD_(\\w+)$", "\\1::\\2"}, /* gfortran */
        {"^([a-z]\\w*?)_mp_(\\w+)_$", "\\1::\\2"},           /* Intel */
        {"^_QM([a-z]\\w*?)P([a-z]\\w*)$", "\\1::\\2"},       /* flang */
        {"^_QP(\\w+)$|^([a-z][a-z0-9_]*[a-z0-9])_$|^(MAIN)__$", "\\1\\2\\3"},
        {0}};
    g_autofree char *stem = rewritten(g_strdup(symbol), suffixes);
    g_autofree char *name =
        g_str_has_prefix(stem, "_Z") ? from_cxx(stem) : rewritten(g_strdup(stem), fortran);
    return g_utf8_make_valid(name, -1);
}
