/* `{size}`, `{build_dir}` and the like, in commands, paths and templates. A value is put in as
 * text and never looked at again, so it cannot become a placeholder, a pattern or a second word. */
#pragma once

#include "common/model/point.h"

/* What only a launch knows. Before one, as for a build, there may be only a `build_dir`. */
struct places {
    uint32_t round;
    char *launch_dir;
    char *build_dir; /* NULL without a `build` */
};

/* `results` is the results folder. */
struct places *places_create(const struct point *point, const char *results, uint32_t round);
/* Hosts that run at once get a folder each. */
void places_set_host(struct places *places, const char *host);
void places_destroy(struct places *places);

typedef struct places Places;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Places, places_destroy)

/* The key that a name in a placeholder or in `methods` stands for: param.NAME before NAME. */
char *placeholders_key(const struct keys *keys, const char *name);

/* As text_suggest, for such a name that stands for nothing. */
char *placeholders_suggest(const struct keys *keys, const char *name);

/* In all of these, `places` may be NULL, and then those stay as they are written. */
char *placeholders_fill(const char *text, const struct keys *keys, const struct places *places,
                        GError **error);

/* The same, but it leaves alone the braces round a name that it does not know. */
char *placeholders_fill_known(const char *text, const struct keys *keys,
                              const struct places *places);

/* The same as placeholders_fill, but with `has_home` a leading ~/ is the home folder. */
char *placeholders_fill_word(const char *word, bool has_home, const struct keys *keys,
                             const struct places *places, GError **error);

/* A path, filled in and made absolute from `folder`. */
char *placeholders_path(const char *text, const char *folder, const struct keys *keys,
                        const struct places *places, GError **error);

/* The sorted paths that match a pattern such as `data/{size}-*.in`; perhaps none. */
GPtrArray *placeholders_glob(const char *pattern, const char *folder, const struct keys *keys,
                             const struct places *places, GError **error);

/* The file that `template.FILE` names, filled in. Errors name its line. */
char *placeholders_fill_template(const char *key, const struct keys *keys,
                                 const struct places *places, GError **error);

/* Where the program runs: `workdir`, else the launch's folder if anything is staged there, else
 * the sweep file's. */
char *placeholders_workdir(const struct keys *keys, const struct places *places);

/* The file that `stdin` names: in that folder, where it may have been staged or prepared, or else
 * in the sweep file's. */
char *placeholders_stdin(const struct keys *keys, const struct places *places, GError **error);

/* Whether it has templates or `files`. */
bool placeholders_has_inputs(const struct keys *keys);

/* Whether a text has a placeholder for this key or place. */
bool placeholders_name(const char *text, const char *key, const struct keys *keys);

/* Whether `build` gets this `env.` variable: one that compilers and make read, such as CFLAGS, or
 * one that it names as $NAME. A build that has its placeholder passes the value on by itself. */
bool placeholders_build_sees(const struct keys *keys, const char *variable);

/* A line NAME=value for each of those, sorted by name; mostly it is empty. */
char *placeholders_build_variables(const struct keys *keys);
