#include "tests/support/run.h"

Test(status, of_repeated_runs_is_the_first_that_failed)
{
    struct outcome outcome = run("pmux stat -b linux -r 3 -- sh -c "
                                 "'echo >>runs; case $(wc -l <runs) in 2) exit 3;; esac'");

    cr_expect_eq(outcome.status, 3);
    assert_contains(outcome.err, "did not end alike");
}
