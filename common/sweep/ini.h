/* A sweep file as sections of keys, each with its place, before any value is interpreted. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define INI_COMMAND_LINE "command line"

/* Sources are numbered as they are opened, and the lower number wins: the command line, then the
 * sweep file, then what that includes. */
enum { INI_TYPED = 0 };

struct ini_entry {
    char *key;   /* as ini_key gives it */
    char *text;  /* the rest of the line, trimmed, any comment included */
    char *place; /* "sweep.ini:7", or "command line" */
    guint source;
};

struct ini_section {
    char *name, *place;
    GPtrArray *entries; /* struct ini_entry */
    guint source;       /* the last to open it */
};

struct ini {
    struct ini_section *defaults; /* with the keys above the first section */
    struct ini_section *slurm;
    GPtrArray *experiments; /* struct ini_section */
    GPtrArray *charts;      /* likewise: those called [chart NAME] that set `y` */
    GHashTable *by_name;    /* in lower case -> struct ini_section */
};

struct ini *ini_create(void);
void ini_destroy(struct ini *ini);

typedef struct ini Ini;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ini, ini_destroy)

/* Finds a section in any letter case; NULL if there is none. */
struct ini_section *ini_section(const struct ini *ini, const char *name);
struct ini_section *ini_add_experiment(struct ini *ini, const char *name, const char *place);

/* Like ini_section, for an experiment that the user names: NULL and the nearest name. */
struct ini_section *ini_need_experiment(const struct ini *ini, const char *name, GError **error);

struct ini_section *ini_section_create(const char *name, const char *place);
void ini_section_destroy(struct ini_section *section);

typedef struct ini_section IniSection;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IniSection, ini_section_destroy)

/* NULL if the section lacks the key. */
const struct ini_entry *ini_get(const struct ini_section *section, const char *key);

/* Fails if this source has set the key already. */
bool ini_set(struct ini_section *section, const char *key, const char *text, const char *place,
             guint source, GError **error);

/* A key in lower case, but for the user's own name after "env.", "param." or "template.". */
char *ini_key(const char *typed);

char *ini_without_comment(const char *text);

/* The whole as one file, which includes nothing. */
char *ini_to_text(const struct ini *ini);

/* The same for its charts alone. */
char *ini_charts_to_text(const struct ini *ini);

/* The NAME of a section [chart NAME]; NULL for any other. */
const char *ini_chart_name(const struct ini_section *section);

/* Reads a file and those that it includes. */
struct ini *ini_read(const char *path, GError **error);

/* The same for text in memory, which may include nothing. `name` is for messages. */
struct ini *ini_parse(const char *name, const char *text, GError **error);
