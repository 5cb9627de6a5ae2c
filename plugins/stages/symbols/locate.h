/* Finds the very file that a process had mapped. Another one at its path would give false names. */
#ifndef PLUGINS_STAGES_SYMBOLS_LOCATE_H
#define PLUGINS_STAGES_SYMBOLS_LOCATE_H

#include <limits.h>
#include <pmux/data.h>
#include <stdbool.h>

/* Where the records come from. The stage owns it. */
struct origin {
    const struct pmux_host *host;
    bool is_imported;      /* so its processes are not in /proc */
    bool is_this_kernel;   /* as far as the release tells */
    int spare_descriptors; /* for files that are kept open in case they vanish */
};

/* What is known of a file; 0 or NULL where it is not. */
struct identity {
    const char *path;
    const char *build_id; /* in hexadecimal */
    uint64_t inode;       /* UINT64_MAX: the file is known to be gone */
    uint64_t changed_ns;  /* its mtime */
    bool is_deleted;
};

/* A thread that has the file mapped. */
struct mapper {
    uint32_t pid, tid;
    uint64_t begin, end;
};

enum { LOCATED_PATH_SIZE = PATH_MAX + 64 };

/* A descriptor and the path that gave it, or -1. The second goes on to search by build id. */
int locate_nearby(const struct origin *origin, const struct identity *identity,
                  const struct mapper *mapper, char path[LOCATED_PATH_SIZE]);
int locate_file(const struct origin *origin, const struct identity *identity,
                const struct mapper *mapper, char path[LOCATED_PATH_SIZE]);

/* What perf keeps under a build id in ~/.debug: "elf", "vdso" or "kallsyms". */
int locate_in_perf_cache(const char *build_id, const char *kind, char path[LOCATED_PATH_SIZE]);

/* A descriptor, or -1. Whatever is not a regular file is left unopened. */
int open_regular_file(int folder, const char *path, int flags);

uint64_t file_changed_ns(int descriptor);
/* For a file that locate_file gave earlier. */
bool file_is_unchanged(int descriptor, const struct identity *identity);

/* Whether these bytes are the build id that `text` spells. perf used to pad it with zeros. */
bool build_id_equal(const char *text, const void *bytes, size_t size);

#endif
