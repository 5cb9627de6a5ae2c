/* Tells the reader of the report what has no name or no whole stack, and what would give it one. */
#include "plugins/stages/symbols/naming.h"

#include <inttypes.h>

enum { LISTED_FILES = 3, STRAY_ONE_IN = 200, NOTED_PERCENT = 2 };

/* A file with a few stray frames is not worth a note. */
static struct module *find_busiest(const struct naming *naming, enum module_lack lack,
                                   size_t *count)
{
    struct module *busiest = NULL;

    *count = 0;
    FOR_EACH (entry, naming->processes.modules) {
        struct module *module = *entry;

        if (!module || module->kind != MODULE_FILE || module->lack != lack ||
            module->unnamed_frames * STRAY_ONE_IN <= naming->records)
            continue;
        ++*count;
        if (!busiest || module->unnamed_frames > busiest->unnamed_frames)
            busiest = module;
    }
    return busiest;
}

static int note_files(struct naming *naming, enum module_lack lack, const char *before,
                      const char *after)
{
    struct buffer files = {0};
    struct module *module;
    size_t left;
    int rc = 0;

    for (int i = 0; (module = find_busiest(naming, lack, &left)) && i < LISTED_FILES; i++) {
        buffer_printf(&files, "%s%s", i ? ", " : "", module->identity.path);
        module->unnamed_frames = 0;
    }
    if (left)
        buffer_printf(&files, " and %zu more", left);
    if (files.length)
        rc =
            sink_note(naming->next, PMUX_LEVEL_INFO, "%s %s%s", before, buffer_text(&files), after);
    if (files.failed)
        rc = -ENOMEM;
    buffer_free(&files);
    return rc;
}

static int note_runtimes(const struct naming *naming)
{
    int rc = 0;

    FOR_EACH (entry, naming->processes.jits) {
        const struct jit *jit = *entry;

        if (rc == 0 && jit->unnamed_frames && !jit->of_map.pieces.count &&
            !jit->of_dump.pieces.count)
            rc = sink_note(naming->next, PMUX_LEVEL_INFO,
                           "code that was compiled at run time has no names, since there is no "
                           "/tmp/perf-PID.map or jitdump file; %s",
                           jit->advice ? jit->advice : "see its runtime's support for perf");
    }
    if (rc == 0 && naming->has_bare_python && !naming->has_named_python)
        rc = sink_note(naming->next, PMUX_LEVEL_INFO,
                       "for Python's own functions in stacks, set PYTHONPERFSUPPORT=1 or run "
                       "python with -X perf (3.12 or later)");
    return rc;
}

static int note_short_copies(const struct naming *naming)
{
    const char *remedy = "copy more with --option sample.stack=65536, which for an event that "
                         "comes in bursts needs a larger --option sample.period=N";

    if (naming->short_copies * 100 <= naming->copies * NOTED_PERCENT)
        return 0;
    if (naming->processes.origin.is_imported)
        remedy = "record with --call-graph dwarf,65528";
    if (naming->longest_copy >= LONGEST_COPY / 8 * 7)
        remedy = "the kernel copies no more, but code built with -fno-omit-frame-pointer can be "
                 "followed for up to 127 frames";
    return sink_note(naming->next, PMUX_LEVEL_INFO,
                     "some stacks are deeper than the %" PRIu64 " bytes that were copied; %s",
                     naming->longest_copy, remedy);
}

int naming_write_notes(struct naming *naming)
{
    const struct module *kernel = naming->processes.kernel;
    int rc = note_files(naming, LACKS_SYMBOLS, "symbols are lacking in",
                        ", so functions there are named by their address; install the debug "
                        "symbols, or set DEBUGINFOD_URLS");

    if (rc == 0)
        rc = note_files(naming, LACKS_FILE, "there are no function names for",
                        ": the file that ran was replaced or removed, or cannot be read");
    if (rc == 0)
        rc = note_files(naming, LACKS_ELF, "there are no function names for", ": not an ELF file");
    if (rc == 0 && kernel->unnamed_frames && !kernel->symbols.sorted.count)
        rc = sink_note(naming->next, PMUX_LEVEL_INFO, "the kernel's functions have no names: %s",
                       kernel->lack == LACKS_FILE && naming->processes.origin.is_imported
                           ? "the samples come from another kernel than this one"
                           : "/proc/kallsyms shows this user no addresses");
    if (rc == 0)
        rc = note_runtimes(naming);
    return rc < 0 ? rc : note_short_copies(naming);
}
