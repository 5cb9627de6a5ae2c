/* The HTML report, in Chromium. */
#include "tests/support/profiles.h"

#include <stdlib.h>

/* No name resolves and no bus answers, so the page has only itself. */
#define BROWSER                                                                                    \
    "HOME=$PWD DBUS_SESSION_BUS_ADDRESS=disabled: DBUS_SYSTEM_BUS_ADDRESS=disabled: chromium "     \
    "--headless --no-sandbox --disable-gpu --disable-dev-shm-usage --user-data-dir=browser "       \
    "--disable-background-networking --disable-component-update --no-proxy-server "                \
    "--host-resolver-rules='MAP * ~NOTFOUND' --window-size=1280,900 --dump-dom "

/* Runs one of the scenarios of fixtures/drive.js on page.html. */
static void drive(const char *scenario)
{
    need_program("chromium");
    cr_assert_str_eq(run_ok("{ cat page.html; echo '<script>'; cat " FIXTURES "/drive.js; "
                            "echo 'play(%s)</script>'; } >driven.html && " BROWSER "driven.html | "
                            "sed -n 's/.*<html.* data-outcome=\"\\([^\"]*\\)\".*/\\1/p'",
                            scenario),
                     "passed\n");
}

Test(html, shows_a_run_and_answers_to_keys_and_clicks)
{
    run_ok("synthesize accelerator a.pmux 600 && pmux report -m "
           "elapsed,host:all,device:all" HOST_METRICS DEVICE_METRICS "a.pmux -o page.html");
    drive("wholeRun");
}

Test(html, keeps_hostile_names_as_text)
{
    run_ok("synthesize names a.pmux " HOSTILE_NAMES " && pmux report a.pmux -o page.html");
    drive("hostileNames");
}

/* The page holds a bounded number of records, so more of them would not make it larger. The
 * benchmark has a million. */
Test(html, stays_small_with_many_records)
{
    run_ok("synthesize accelerator a.pmux 60000 && pmux report" HOST_METRICS "a.pmux -o page.html");
    cr_assert_lt(strlen(read_file("page.html")), 4000000);
    drive("manyRecords");
}
