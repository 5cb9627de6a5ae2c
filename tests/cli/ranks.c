/* Clusters: a profile for each rank, and merging them. */
#include "tests/support/profiles.h"

Test(ranks, give_metrics_from_summed_counts)
{
    const char *csv =
        run_ok("synthesize ranks . 4 && pmux report --format csv" HOST_METRICS "rank.*");

    /* The mean of the ranks' own ratios would be 0.52. */
    assert_near(csv_total(csv, "Yield"), 1000.0 / 3000, 1e-9);
    assert_field(csv, "rank", "3", "Yield", "value", "0.25");
    assert_field(csv, "region", "solve", "work", "value", "500");
    assert_field(csv, "total", NULL, "work", "min", "100");
    assert_field(csv, "total", NULL, "work", "mean", "250");
    assert_field(csv, "total", NULL, "work", "max", "400");
    assert_field(csv, "total", NULL, "work", "imbalance", "60");
    assert_contains(run_ok("pmux report" HOST_METRICS "rank.*"), "imbalance");
    assert_contains(run_ok("pmux report" HOST_METRICS "rank.*"), "rank  host");
}

Test(merge, agrees_with_a_report_on_its_inputs)
{
    const char *report = "pmux report --format csv" HOST_METRICS;
    const char *direct = run_ok("synthesize ranks . 4 && %s rank.*", report);

    cr_assert_str_eq(run_ok("pmux merge --format csv" HOST_METRICS "rank.*"), direct);
    cr_assert_str_eq(run_ok("pmux merge -o all.pmux rank.* && %s all.pmux", report), direct);
    cr_assert_str_eq(
        run_ok("pmux merge --save low.pmux rank.[01].* && pmux merge -o high.pmux "
               "rank.[23].* && pmux merge -o all.pmux low.pmux high.pmux && %s all.pmux",
               report),
        direct);
}

Test(merge, needs_inputs_that_it_can_read)
{
    assert_refused("pmux merge -o all.pmux", 2, "merge");
    cr_assert_neq(run("synthesize ranks . 2 && pmux merge -o all.pmux rank.* missing").status, 0);
    cr_assert_neq(run("test -e all.pmux").status, 0);
}

Test(merge, holds_few_files_open)
{
    const char *csv = run_ok("synthesize ranks . 100 && ulimit -n 32 && "
                             "pmux merge -o all.pmux rank.* && pmux report --format csv all.pmux");

    cr_assert_eq(csv_total(csv, "work"), 100 * 5050);
    cr_assert_eq(csv_count(csv, "rank", NULL, NULL, "work"), 100);
}

Test(launcher, names_the_rank_and_no_rank_overwrites_another)
{
    const char *csv =
        run_ok("SLURM_PROCID=5 SLURM_NTASKS=8 pmux stat --save a.%%r.pmux -- true && "
               "OMPI_COMM_WORLD_RANK=6 OMPI_COMM_WORLD_SIZE=8 pmux stat "
               "--save a.%%r.pmux -- true && pmux report --format csv a.5.pmux a.6.pmux");

    cr_assert_gt(csv_value(csv, "rank", "5", NULL, "page_faults"), 0);
    cr_assert_gt(csv_value(csv, "rank", "6", NULL, "page_faults"), 0);
    run_ok("for rank in 0 1; do PMI_RANK=$rank PMI_SIZE=2 pmux stat --save b.pmux -- true; done");
    cr_assert_str_eq(run_ok("ls b*pmux* | wc -l"), "2\n");
}

Test(launcher, mpich_runs_four_ranks)
{
    const char *csv;
    double sum = 0;

    need_program("mpirun.mpich");
    need_program("mpicc.mpich");
    csv = run_ok("mpicc.mpich -o uneven " FIXTURES "/uneven.c && UCX_TLS=self,sm mpirun.mpich "
                 "-launcher fork -localhost 127.0.0.1 -hosts 127.0.0.1 -n 4 "
                 "pmux stat --save run.%%r.pmux -o live.%%r.csv -- ./uneven && "
                 "pmux merge -o all.pmux run.*.pmux && pmux report --format csv all.pmux");
    for (int rank = 0; rank < 4; rank++) {
        double faults = csv_total(read_file(text("live.%d.csv", rank)), "page_faults");

        cr_assert_eq(csv_value(csv, "rank", text("%d", rank), NULL, "page_faults"), faults);
        sum += faults;
    }
    cr_assert_eq(csv_total(csv, "page_faults"), sum);
    assert_near(csv_value(csv, "rank", "3", NULL, "page_faults") -
                    csv_value(csv, "rank", "1", NULL, "page_faults"),
                10000, 1000);
}
