/* A vendor's database on its way to a catalog: where it is read, and the files written so far. */
#ifndef LIB_CONVERT_DATABASE_H
#define LIB_CONVERT_DATABASE_H

#include "lib/formats/emit.h"
#include "lib/formats/folder.h"
#include "lib/plugin/entry.h"
#include "lib/support/map.h"

#include <pmux/plugin.h>
#include <string.h>

struct database {
    const struct pmux_host *host;
    struct pmux_error *error;
    const char *path; /* what the user named, made absolute */
    const char *source, *directory;
    const char *version; /* absent: a checksum of what was written */
    struct arena arena;
    struct map claims;
    struct emit_file index;
    unsigned long checksum;
    size_t file_count;
};

/* The body of pmux_convert_extension.convert: `fill` saves the files, and this writes the index. */
int database_convert(const struct pmux_host *host, const char *path, const char *source,
                     const char *directory, int (*fill)(struct database *),
                     struct pmux_error *error);

/* Lists the files at or below `path` that are in one converter's form. */
typedef int file_finder(struct file_list *list, const char *path, struct pmux_error *error);
int database_probe(file_finder *find, const char *path);

/* Defines the entry of a converter. */
#define DEFINE_DATABASE_CONVERTER(name, description, find, fill)                                   \
    static int probe(const char *path)                                                             \
    {                                                                                              \
        return database_probe(find, path);                                                         \
    }                                                                                              \
    static int convert(const struct pmux_host *host, const char *path, const char *source,         \
                       const char *directory, struct pmux_error *error)                            \
    {                                                                                              \
        return database_convert(host, path, source, directory, fill, error);                       \
    }                                                                                              \
    DEFINE_CONVERTER(name, description, probe, convert)

/* Writes and frees `file`, and lists it in the index for `cpus`, a list ended by NULL, and for the
 * core PMU `pmu` (NULL: any). An empty file is left out. */
int database_save(struct database *database, struct emit_file *file, const char *name,
                  const char *const *cpus, const char *pmu, bool lazy);

int database_save_matched(struct database *database, struct emit_file *file, const char *name,
                          const struct emit_match *match, bool lazy);

/* For what a catalog can hold only one of. 1 for the first `path` to claim `key`; 0, with a
 * warning, for a later one; or a failure. */
int database_claim(struct database *database, const char *key, const char *path);

/* The nearest of `path` and the `levels` folders above it that holds `name`, or NULL. */
const char *folder_holding(struct arena *arena, const char *path, const char *name,
                           unsigned levels);

/* Whether `path` is `folder` or lies below it. */
bool is_within(const char *path, const char *folder);

/* Keeps the files whose first bytes `fits` accepts. */
void file_list_filter(struct file_list *list, bool (*fits)(const char *path, const char *head));

/* Adds the folder of each file. */
int list_folders(const struct file_list *list, struct map *folders, struct pmux_error *error);

unsigned long file_checksum(const struct emit_file *file, unsigned long checksum);

#endif
