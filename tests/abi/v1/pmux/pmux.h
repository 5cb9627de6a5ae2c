/*
 * Regions: counters and metrics for marked parts of a program. Link with -lpmux.
 *
 *     pmux_begin("solve");
 *     solve();
 *     pmux_end("solve");
 *
 * Nothing is counted unless the program runs under `pmux stat`, has a PMUX_* setting in its
 * environment, or calls pmux_configure. Define PMUX_DISABLE to compile every call out.
 *
 * Calls can be made from any thread, but not from a signal handler. They return 0 or a negative
 * errno, leave errno alone, and are never fatal: misuse is also noted in the report.
 */
#ifndef PMUX_PMUX_H
#define PMUX_PMUX_H

#include <errno.h>

#ifdef __cplusplus
extern "C" {
#endif

struct pmux_handle;

/* What pmux_read returns for a value that was not counted exactly. */
enum pmux_read_result { PMUX_READ_ESTIMATED = 1, PMUX_READ_SUSPECT = 2 };

/* Without a PLT, the first pmux_end is not bound inside its own region. */
#if defined(__GNUC__) && __GNUC__ >= 6 && !defined(__clang__)
#define PMUX_API_ __attribute__((visibility("default"), noplt))
#else
#define PMUX_API_ __attribute__((visibility("default")))
#endif
#define PMUX_INLINE_ static __inline__ __attribute__((always_inline, unused))

#ifndef PMUX_DISABLE

/* A region belongs to the thread that began it, and nests in the one that is open there. Counts
 * add up over calls. The name is copied. */
PMUX_API_ int pmux_begin(const char *name);
PMUX_API_ int pmux_end(const char *name);

/* For hot loops: a handle saves comparing the name. It serves every thread, and lives as long as
 * the process. NULL, which stands for a failure, is safe to pass on. */
PMUX_API_ const struct pmux_handle *pmux_register(const char *name);
PMUX_API_ int pmux_begin_handle(const struct pmux_handle *handle);
PMUX_API_ int pmux_end_handle(const struct pmux_handle *handle);

/* What the calling thread does between these two is left out of all its regions. They nest. */
PMUX_API_ int pmux_pause(void);
PMUX_API_ int pmux_resume(void);

/* The path of the calling thread's innermost region, as "solve/assemble"; NULL outside regions
 * and while nothing is counted. It lives as long as the process. */
PMUX_API_ const char *pmux_current_region(void);

/* Before the first region: gives the variable PMUX_<KEY> a default, and turns counting on. The
 * keys are "events", "metrics", "backends", "config", "level", "set", "options", "by", "format"
 * and "output". Under `pmux stat`, its command line decides. */
PMUX_API_ int pmux_configure(const char *key, const char *value);

/* A counter or metric of the region at `path`, over the calls that have ended on all the threads
 * of this process. Returns 0 or an enum pmux_read_result; after a failure, *value is NaN. */
PMUX_API_ int pmux_read(const char *path, const char *name, double *value);

/* Writes the report now, as at exit. Under `pmux stat`, which reports, it does nothing. */
PMUX_API_ int pmux_write_report(void);

/* Why the calling thread's last failed call failed. */
PMUX_API_ const char *pmux_last_error(void);

#else

/* clang-format off */
PMUX_INLINE_ int pmux_begin(const char *name) { (void)name; return 0; }
PMUX_INLINE_ int pmux_end(const char *name) { (void)name; return 0; }
PMUX_INLINE_ const struct pmux_handle *pmux_register(const char *name) { (void)name; return 0; }
PMUX_INLINE_ int pmux_begin_handle(const struct pmux_handle *handle) { (void)handle; return 0; }
PMUX_INLINE_ int pmux_end_handle(const struct pmux_handle *handle) { (void)handle; return 0; }
PMUX_INLINE_ int pmux_pause(void) { return 0; }
PMUX_INLINE_ int pmux_resume(void) { return 0; }
PMUX_INLINE_ const char *pmux_current_region(void) { return 0; }
PMUX_INLINE_ int pmux_configure(const char *key, const char *value)
    { (void)key; (void)value; return 0; }
PMUX_INLINE_ int pmux_read(const char *path, const char *name, double *value)
    { (void)path; (void)name; *value = __builtin_nan(""); return -ENODATA; }
PMUX_INLINE_ int pmux_write_report(void) { return 0; }
PMUX_INLINE_ const char *pmux_last_error(void) { return "pmux is compiled out"; }
/* clang-format on */

#endif

/* PMUX_SCOPE("name"); begins a region that ends with the enclosing block, however that is left.
 * The name must live until then. */
#define PMUX_SCOPE(name) PMUX_SCOPE_AT_(name, __COUNTER__)
#define PMUX_SCOPE_AT_(name, number) PMUX_SCOPE_AS_(name, number)
#define PMUX_SCOPE_AS_(name, number)                                                               \
    const char *const pmux_scope_##number __attribute__((cleanup(pmux_scope_end_), unused)) =      \
        pmux_scope_begin_(name)

PMUX_INLINE_ const char *pmux_scope_begin_(const char *name)
{
    (void)pmux_begin(name);
    return name;
}

PMUX_INLINE_ void pmux_scope_end_(const char *const *name)
{
    (void)pmux_end(*name);
}

#ifdef __cplusplus
}
#endif

#endif
