/* Saving and reading profiles. */
#include "tests/support/profiles.h"

#include <stdlib.h>

#define WAIT_FOR_ROWS(file, count)                                                                 \
    "for try in $(seq 400); do sleep 0.05; n=$(sqlite3 " file " 'SELECT count(*) FROM raw_rows')"  \
    " && [ $n -ge " count " ] && break; done\n"

static void need_sqlite(void)
{
    need_program("sqlite3");
}

Test(profile, gives_the_live_report_again)
{
    static const char *const options[] = {"", "-r 3", "-I 10", "-e page-faults,task-clock"};

    for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
        run_ok("pmux stat %s --save a.pmux -o live.csv -- sleep 0.03", options[i]);
        cr_assert_str_eq(run_ok("pmux report --format csv a.pmux"), read_file("live.csv"),
                         "with '%s'", options[i]);
        cr_assert_str_eq(run_ok("pmux merge -o b.pmux a.pmux && pmux report --format csv b.pmux"),
                         read_file("live.csv"), "merged, with '%s'", options[i]);
    }
}

Test(profile, keeps_its_definitions_and_takes_new_ones)
{
    const char *csv;

    write_file("old.yaml", "metrics: [{name: Twice, expr: 2 * page_faults}]\n");
    write_file("new.yaml", "metrics: [{name: Thrice, expr: 3 * page_faults}]\n");
    csv = run_ok("pmux stat -c old.yaml --save a.pmux -- true && rm old.yaml && "
                 "pmux report --format csv a.pmux");
    cr_assert_gt(csv_total(csv, "page_faults"), 0);
    cr_assert_eq(csv_total(csv, "Twice"), 2 * csv_total(csv, "page_faults"));
    csv = run_ok("pmux report --format csv -c new.yaml a.pmux");
    cr_assert_eq(csv_total(csv, "Thrice"), 3 * csv_total(csv, "page_faults"));
}

Test(profile, is_made_from_a_capture_and_can_be_gzipped)
{
    const char *direct;

    write_file("perf.csv", "0.1,9007199254740993,,big,1000,100.00,,\n0.1,5.25,msec,task-clock,250,"
                           "25.00,,\n0.1,<not counted>,,none,0,0.00,,\n");
    direct = run_ok("pmux report --format csv perf.csv --save a.pmux");
    assert_contains(direct, "9007199254740993");
    cr_assert_str_eq(run_ok("pmux report --format csv a.pmux"), direct);
    cr_assert_str_eq(run_ok("gzip a.pmux && pmux report --format csv a.pmux.gz"), direct);
}

Test(profile, stores_no_environment)
{
    run_ok("PRIVATE_WORD=swordfish pmux stat --save a.pmux -- true");
    cr_assert_eq(run("grep -ca -e swordfish -e PRIVATE_WORD a.pmux").status, 1);
}

Test(profile, answers_the_queries_of_the_manual, .init = need_sqlite)
{
    run_ok("synthesize accelerator a.pmux 60");
    cr_assert_str_eq(run_ok("sed -n '/^```sql/,/^```$/{/```/!p}' " SOURCE_DIR "/docs/profiles.md | "
                            "sqlite3 -bail a.pmux | cut -d'|' -f1,2"),
                     "effort|3000\nwork|629\nmultiply|20\nstream|20\ngather|20\n");
}

Test(profile, outlives_kill_9, .init = need_sqlite)
{
    struct outcome report;
    long saved =
        strtol(run_ok("pmux stat -I 10 --save a.pmux -o live.csv -- sh -c 'echo $$ >child; exec "
                      "sleep 30' &\n" WAIT_FOR_ROWS(
                          "a.pmux", "5") "kill -9 $!; wait $!; kill $(cat child); echo $n"),
               NULL, 10);

    report = run("pmux report --by interval --format csv a.pmux");
    cr_assert_eq(report.status, 0, "%s", report.err);
    cr_assert_geq(saved, 5);
    cr_assert_geq(csv_count(report.out, "interval", NULL, NULL, "page_faults"), saved);
    assert_contains(report.err, "incomplete");
}

/* A limit on the size of files makes writes fail part-way, as a full disk does. */
Test(profile, outlives_a_full_disk)
{
    struct outcome report;

    assert_refused("trap '' XFSZ; ulimit -f 6000; synthesize accelerator a.pmux 100000", 1,
                   "what was saved until then is in a.pmux");
    report = run("pmux report --format csv a.pmux");
    cr_assert_eq(report.status, 0, "%s", report.err);
    cr_assert_gt(csv_value(report.out, "kernel", "multiply", NULL, "calls"), 0);
    assert_contains(report.err, "incomplete");
}

Test(profile, is_not_destroyed_by_a_failed_run)
{
    run_ok("pmux stat --save a.pmux -- true && cp a.pmux before && synthesize accelerator b.pmux "
           "5000");
    write_file("junk.txt", "junk\n");
    cr_assert_neq(run("pmux stat --save a.pmux -- ./missing").status, 0);
    cr_assert_neq(run("pmux stat --save a.pmux -m No_Such_Metric -- true").status, 0);
    cr_assert_neq(run("pmux report --save a.pmux junk.txt").status, 0);
    cr_assert_neq(run("trap '' XFSZ; ulimit -f 400; pmux merge -o a.pmux b.pmux").status, 0);
    run("pmux stat --save a.pmux -- sh -c 'kill -9 $PPID'");
    run_ok("cmp a.pmux before");
}

Test(profile, never_replaces_an_input)
{
    run_ok("synthesize accelerator a.pmux 60 && cp a.pmux before");
    assert_refused("pmux merge -o a.pmux a.pmux", 2, "would be overwritten");
    assert_refused("pmux report -o ./a.pmux a.pmux", 2, "would be overwritten");
    run_ok("cmp a.pmux before");
}

Test(profile, is_refused_when_newer_or_damaged, .init = need_sqlite)
{
    static const char *const cases[][2] = {
        {"sqlite3 b.pmux 'PRAGMA user_version = 99'", "newer"},
        {"truncate -s 30000 b.pmux", "damaged"},
        {"truncate -s 50 b.pmux", "damaged"},
        {"sqlite3 b.pmux 'UPDATE raw_readings SET value = value + 1 WHERE series = 1'", "checksum"},
        {"sqlite3 b.pmux 'DELETE FROM raw_records WHERE id = 30'", "damaged"},
        {"sqlite3 b.pmux 'DROP TABLE strings'", "damaged"},
        {"gzip -c a.pmux | head -c 2000 >b.pmux", "damaged"},
    };

    run_ok("synthesize accelerator a.pmux 60");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct outcome report = run("cp a.pmux b.pmux && %s && pmux report b.pmux", cases[i][0]);

        cr_assert(report.status > 0 && report.status < 128, "%s: %d", cases[i][0], report.status);
        cr_assert_str_eq(report.out, "");
        assert_contains(report.err, "b.pmux");
        assert_contains(report.err, cases[i][1]);
    }
}
