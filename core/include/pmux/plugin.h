/*
 * The plugin ABI: importers, converters of vendor databases, and report writers. A plugin is a
 * shared object that exports pmux_plugin_entry and does not link to the core. It never exits,
 * aborts or prints unasked, and its calls are never concurrent. The rules at the top of
 * pmux/data.h apply.
 */
#ifndef PMUX_PLUGIN_H
#define PMUX_PLUGIN_H

#include <pmux/data.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

struct pmux_plugin {
    uint32_t size;
    uint32_t abi_major; /* PMUX_ABI_MAJOR */
    const char *name;
    const char *description;
    /* The static table of the extension `id`, or NULL. */
    const void *(*extension)(const char *id);
};

/* The one exported symbol. It returns a static table, and does no other work. */
PMUX_EXPORT const struct pmux_plugin *pmux_plugin_entry(const struct pmux_host *host);

/* ---- Importers: lib/pmux/importers/NAME.so ---- */

#define PMUX_EXTENSION_IMPORT "pmux.import/1"
struct pmux_import_extension {
    uint32_t size;
    /* How sure it is, from 0 to 100, that this file or folder is in its format. */
    int (*probe)(const char *path);
    int (*read)(const struct pmux_host *host, const char *path, const struct pmux_sink *sink,
                struct pmux_error *error);
};

/* ---- Converters: lib/pmux/converters/NAME.so ---- */

#define PMUX_EXTENSION_CONVERT "pmux.convert/1"
struct pmux_convert_extension {
    uint32_t size;
    int (*probe)(const char *path); /* as an importer's */
    /* Fills the empty folder `directory` with metric YAML. Its index.yaml names `source`, which is
     * the catalog's name, with a version and an origin, and includes the rest by `match`. */
    int (*convert)(const struct pmux_host *host, const char *path, const char *source,
                   const char *directory, struct pmux_error *error);
};

/* ---- Writers: lib/pmux/writers/FORMAT.so ---- */

enum pmux_column_kind { PMUX_COLUMN_COUNTER, PMUX_COLUMN_METRIC };

enum pmux_column_flags {
    PMUX_COLUMN_SHOWN = 1,     /* a counter that was asked for, not only a metric's input */
    PMUX_COLUMN_STATISTIC = 2, /* calls, total_ns, share and the like: about the row itself */
    PMUX_COLUMN_CUMULATIVE = 4 /* a counter whose rows add up */
};

/* A tree's nodes are adjacent, parents first and depth first. */
struct pmux_column {
    uint32_t kind;  /* enum pmux_column_kind */
    uint32_t flags; /* enum pmux_column_flags */
    uint32_t level; /* from 1 in a tree, else 0 */
    uint32_t input_count;
    const char *const *inputs; /* names of the counters that a metric reads */
    const char *name;
    const char *device;
    const char *unit;
    const char *description;
    const char *formula;
    const char *threshold;
    const char *advice;
    const char *parent;
    const char *tree;
    const char *tree_title;
    const char *source;
};

enum pmux_cell_flags {
    PMUX_CELL_ABSENT = 1,   /* the column does not apply to this row: leave it out */
    PMUX_CELL_WHOLE = 2,    /* `count` holds the value exactly */
    PMUX_CELL_OVER = 4,     /* over its threshold */
    PMUX_CELL_FOLDED = 8,   /* a node or rule that a format for people may hide */
    PMUX_CELL_ON_PATH = 16, /* the bottleneck, or an ancestor of it */
    PMUX_CELL_BOTTLENECK = 32
};

struct pmux_cell {
    double value;
    uint64_t count;
    const char *reason; /* for any status but PMUX_MEASURED */
    float coverage;     /* share of the time that was counted, if estimated; 0: not known */
    uint16_t status;    /* enum pmux_status */
    uint16_t flags;     /* enum pmux_cell_flags */
};

/* How a value varied over runs or ranks. */
struct pmux_spread {
    uint64_t count; /* runs or ranks that had a value */
    double mean;
    double deviation; /* the sample standard deviation */
    double min;
    double max;
};

struct pmux_label {
    const char *id;
    const char *module; /* of a function */
    const char *source; /* a function's busiest line */
    const char *region; /* that launched a dispatch */
    const char *kernel; /* of a dispatch */
    uint64_t begin_ns;  /* of an interval or dispatch, on the records' clock */
    uint64_t end_ns;
    uint64_t shortest; /* pmux_record.id of a kernel's shortest dispatch */
    uint64_t longest;
    /* The rank or run of an interval or dispatch, where there can be several. In a crossed scope,
     * such as "thread/function", the id of the outer one. */
    const char *part;
    const char *host;      /* of a rank */
    const char *name;      /* of a thread or process, also as the outer scope */
    const char *reason;    /* of a wait */
    const char *object;    /* the file, socket or lock that most of a wait's time went to */
    const char *callers;   /* the main ones of a function or wait: "solve 75%, check 25%" */
    const char *demangled; /* a kernel's or dispatch's name in full, mangled or not in the input */
};

enum pmux_table_flags {
    PMUX_TABLE_INTERVALS = 1, /* each row covers one interval, whatever the scope */
    PMUX_TABLE_RUNS = 2,      /* `spreads` are over repeated runs */
    PMUX_TABLE_RANKS = 4      /* `spreads` are over ranks */
};

/* Some rows of one scope; more tables of that scope can follow. Intervals and dispatches come
 * while the input is read, then the one row of "total", then the other scopes. The cell of row r
 * and column c is at index r * column_count + c. */
struct pmux_table {
    uint32_t size;
    uint32_t flags;  /* enum pmux_table_flags */
    uint64_t layout; /* tables with the same number have the same columns */
    const char *scope;
    uint32_t column_count;
    uint32_t column_stride;
    uint32_t row_count;
    uint32_t label_stride;
    uint32_t cell_stride;
    uint32_t spread_stride;
    const struct pmux_column *columns;
    const struct pmux_label *labels;
    const struct pmux_cell *cells;
    const struct pmux_cell *exclusive; /* of regions: without their nested regions */
    const struct pmux_spread *spreads;
};

/* What is known about the run so far. It is complete at `finish`. */
struct pmux_report {
    uint32_t size;
    uint32_t fact_count;
    uint32_t note_count;
    uint32_t definition_count;
    uint64_t start_ns; /* when the run began, on the records' clock */
    const struct pmux_pair *facts;
    const struct pmux_pair *notes;       /* "note" or "warning", and the text */
    const struct pmux_pair *definitions; /* source and version */
    /* What `pmux why` says: sentences whose key is "cause", "place", "also" or "advice". */
    const struct pmux_pair *findings;
    uint64_t finding_count;
};

enum pmux_output_flags {
    PMUX_OUTPUT_COLOR = 1,
    PMUX_OUTPUT_UNFOLD = 2, /* show folded nodes and every counter */
    PMUX_OUTPUT_LIVE = 4    /* somebody is waiting for each interval: flush it */
};

struct pmux_output {
    uint32_t size;
    uint32_t flags;   /* enum pmux_output_flags */
    uint32_t top;     /* --top */
    FILE *stream;     /* the host closes it, and reports its write errors */
    const char *path; /* -o */
};

enum pmux_write_flags {
    PMUX_WRITE_INTERVALS = 1, /* wants intervals even without --by interval */
    PMUX_WRITE_OWN_FILE = 2,  /* opens `path` itself; `stream` is set only where there is no -o */
    PMUX_WRITE_ALL_KINDS = 4  /* `record` passes over kinds that it does not know */
};

#define PMUX_EXTENSION_WRITE "pmux.write/1"
struct pmux_write_extension {
    uint32_t size;
    uint32_t flags; /* enum pmux_write_flags */
    int (*open)(const struct pmux_host *host, const struct pmux_output *output, void **self,
                struct pmux_error *error);
    int (*table)(void *self, const struct pmux_report *report, const struct pmux_table *table,
                 struct pmux_error *error);
    /* Optional. Dispatches, copies, spans and samples, before the total; with PMUX_WRITE_ALL_KINDS
     * also waits, threads' names and later kinds. A sample's `name` is the event that fired. */
    int (*record)(void *self, const struct pmux_report *report, const struct pmux_record *record,
                  struct pmux_error *error);
    int (*finish)(void *self, const struct pmux_report *report, struct pmux_error *error);
    void (*close)(void *self);
};

/* ---- Stages that raw counts pass through ---- */

/* lib/pmux/importers/profile.so also writes profiles. */
#define PMUX_EXTENSION_STORE "pmux.store/1"
struct pmux_store_extension {
    uint32_t size;
    /* The sink lives until `close`. It is told of each series once, and numbers them from 0. */
    int (*open)(const struct pmux_host *host, const char *path, const struct pmux_sink **sink,
                struct pmux_error *error);
    /* `complete` is 0 after a failed run, which must leave an earlier file at `path` as it was.
     * If a call on the sink has failed, this returns that failure with its message. */
    int (*close)(const struct pmux_sink *sink, int complete, struct pmux_error *error);
};

/* lib/pmux/stages/symbols.so names the frames of samples. */
#define PMUX_EXTENSION_SYMBOLS "pmux.symbols/1"
struct pmux_symbols_extension {
    uint32_t size;
    /* The sink consumes mapping, fork and exec records, and passes all else on to `next`. */
    int (*open)(const struct pmux_host *host, const struct pmux_sink *next,
                const struct pmux_sink **sink, struct pmux_error *error);
    int (*close)(const struct pmux_sink *sink, struct pmux_error *error);
};

/* lib/pmux/stages/demangle.so is opened for the first kernel with a mangled name. */
#define PMUX_EXTENSION_DEMANGLE "pmux.demangle/1"
struct pmux_demangle_extension {
    uint32_t size;
    /* The name as its programmer wrote it, for the caller to free. NULL if memory ran out. */
    char *(*demangle)(const char *symbol);
};

#ifdef __cplusplus
}
#endif

#endif
