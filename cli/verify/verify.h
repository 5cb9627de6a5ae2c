/* `pmux verify`: workloads with known answers, measured as `pmux stat` measures any command.
 *
 * command.c finds the devices and prints the results, checks.c says what is measured and what must
 * come out, trial.c makes one measurement, and record.c keeps them all for --save. */
#ifndef CLI_VERIFY_VERIFY_H
#define CLI_VERIFY_VERIFY_H

#include "cli/cli.h"

struct record;

/* What all the trials share. */
struct verifier {
    const struct request *request; /* the user's, to which a trial adds what it counts */
    const char *program;           /* of the workloads */
    struct record *record;         /* NULL without --save */
    struct arena memory;
    struct pmux_error *error;
};

/* What a check counts on. */
struct subject {
    const char *backend, *device;
};

/* ---- trial.c ---- */

struct trial {
    const char *check;
    struct subject subject;
    const char *events, *metric; /* as -e and -m take them; one of the two */
    const char *workload;
    uint64_t amount;
};

struct figure {
    const char *name, *unit;
    double value;
    enum pmux_status status;
    const char *reason;
};

enum { FIGURE_LIMIT = 48 };

/* The events or the metric of a trial, for the whole program and for its region. The first of each
 * is always filled in, if only with the reason why there is no value. */
struct outcome {
    struct figure totals[FIGURE_LIMIT];
    size_t total_count;
    struct figure region;
    const char *crash; /* how the workload ended, if it should not have */
};

/* Fails only where the remaining checks cannot go on either. The texts are the verifier's. */
int trial_run(struct verifier *verifier, const struct trial *trial, struct outcome *outcome);

/* ---- checks.c ---- */

enum verdict { VERDICT_SKIP, VERDICT_PASS, VERDICT_FAIL, VERDICT_COUNT };

struct result {
    enum verdict verdict;
    bool has_values;
    double expected, got;
    double tolerance; /* in percent of `expected`, unless that is a floor */
    bool is_floor;
    const char *name, *unit; /* of what was measured */
    const char *reason;
};

enum { CANDIDATE_LIMIT = 4 };

struct check {
    const char *name;
    int (*run)(struct verifier *verifier, const struct check *check, struct subject subject,
               struct result *result);
    bool needs_pmu; /* it is made on each kind of core; the others on the linux backend */
    const char *device;
    const char *counted[CANDIDATE_LIMIT]; /* of several metrics, the first that the CPU has */
    const char *sibling;                  /* without this metric, the first means something else */
    const char *workload;
    uint64_t amount;
    double expected; /* for each unit of `amount`; of a cause, the least rise */
    double tolerance;
    unsigned retries; /* for what other load on the machine disturbs */
};

/* NULL past the last. */
const struct check *check_at(size_t index);

int check_run(struct verifier *verifier, const struct check *check, struct subject subject,
              struct result *result);

/* ---- record.c ---- */

/* Starts a profile with what describes the machine. `session` must outlive the record. */
int record_open(struct session *session, const char *path, struct record **record,
                struct pmux_error *error);

/* The store for one trial's analysis, which becomes the profile's next rank. */
const struct pmux_sink *record_trial(struct record *record, const char *check, const char *words);

/* Adds a fact to the last rank. A failure shows when the record is closed. */
void record_fact(struct record *record, const char *key, const char *value);

/* Accepts NULL. Returns `rc` if that is a failure, and then keeps an earlier file. */
int record_close(struct record *record, int rc, struct pmux_error *error);

#endif
