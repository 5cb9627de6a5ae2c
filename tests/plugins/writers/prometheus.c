#include "tests/support/profiles.h"

Test(prometheus, passes_promtool_and_leaves_out_what_has_no_value)
{
    const char *file;

    need_program("promtool");
    run_ok("synthesize ranks . 1 && synthesize names a.pmux " HOSTILE_NAMES " && "
           "pmux report a.pmux -o names.prom && promtool check metrics <names.prom && "
           "pmux report" HOST_METRICS
           "rank.0.pmux -o job.prom && promtool check metrics <job.prom");
    file = read_file("job.prom");
    assert_contains(file, "pmux_events_total{name=\"work\",scope=\"total\",source=\"job\"} 100\n");
    assert_contains(file, "pmux_status{name=\"Undefined\"");
    assert_lacks(file, "pmux_metric{name=\"Undefined\"");
}

/* The command ends when its input does, so the scrapes come while it is measured. */
Test(prometheus, is_served_by_node_exporter_during_the_run)
{
    const char *script =
        "mkdir files; mkfifo input\n"
        "prometheus-node-exporter --web.listen-address=127.0.0.1:0 --collector.disable-defaults "
        "--collector.textfile --collector.textfile.directory=files 2>log & exporter=$!\n"
        "pmux stat -I 2 -o files/job.prom -- cat <input & pmux=$!\n"
        "exec 3>input\n"
        "for try in $(seq 400); do\n"
        "  port=$(sed -n 's/.*address=127.0.0.1:\\([1-9][0-9]*\\).*/\\1/p' log | head -n 1)\n"
        "  [ -n \"$port\" ] && [ -e files/job.prom ] && break; sleep 0.05\n"
        "done\n"
        "scrape() { [ -n \"$port\" ] && curl -sf --noproxy '*' http://127.0.0.1:$port/metrics; }\n"
        "for try in $(seq 10); do scrape; done >during\n"
        "exec 3>&-; wait $pmux; scrape >after; kill $exporter; ls files";

    need_program("prometheus-node-exporter");
    need_program("curl");
    cr_assert_str_eq(run_ok("%s", script), "job.prom\n");
    cr_assert_str_eq(run("grep -c '^node_textfile_scrape_error 0' during").out, "10\n");
    cr_assert_str_eq(run("grep -c '^pmux_running{.*} 1' during").out, "10\n");
    assert_contains(read_file("after"), "pmux_running{source=\"job\"} 0");
    run_ok("grep -E '^pmux_events_total.*page.faults.* [1-9]' after");
}

Test(prometheus, refuses_a_folder_that_is_missing_before_the_run)
{
    assert_refused("pmux stat -o missing/job.prom -- touch ran", 125, "missing/job.prom");
    cr_assert_neq(run("test -e ran").status, 0);
}
