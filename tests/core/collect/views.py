"""What is sampled for -m, --by thread and --by process, on a live program."""
from harness import assert_near, main, report, stat, test, write

RATES = """metrics:
  - {name: Faults_Per_Ms, expr: page_faults / (task_clock / 1e6)}
  - {name: Faults_Per_Second, expr: page_faults / (duration_time / 1e9)}
  - {name: Located, expr: page_faults, sample: [page-faults]}
"""


@test
def a_formula_over_faults_tells_a_function_that_faults_from_one_that_computes():
    live = stat("-c", write("m.yaml", RATES), "-m", "Faults_Per_Ms,Faults_Per_Second",
                "--by", "function,line", "--save", "run.pmux", "two_threads")
    for result in (live, report("run.pmux")):
        rate = result.value("Faults_Per_Ms", "function", "faults")
        assert rate > 20 > 0.1 > result.value("Faults_Per_Ms", "function", "computes")
        assert_near(result.value("Faults_Per_Second", "function", "faults"), 1000 * rate, 0.2)
        assert result.row("page_faults", "function", "computes")["status"] == "estimated"
        assert result.value("share", "function", "computes") > 50
        assert_near(sum(float(row["value"]) for row in result.all("share", "line")), 100, 1e-6)


@test
def a_metrics_sample_event_still_gives_the_shares():
    result = stat("-c", write("m.yaml", RATES), "-m", "Located", "--by", "function", "two_threads")
    assert result.value("share", "function", "faults") > 90
    assert_near(result.value("Located", "function", "faults"), 4000, absolute=2)


@test
def a_commands_threads_have_names_and_times():
    result = stat("--by", "thread,process", "sh", "-c", "two_threads; true")
    times = {row["detail"]: float(row["value"]) for row in result.all("task_clock", "thread")}
    assert_near(times["two_threads"], 150e6, 0.25)
    assert times["pager"] > 40e6
    busiest = max(result.all("share", "process"), key=lambda row: float(row["value"]))
    assert busiest["detail"] == "two_threads" and float(busiest["value"]) > 90


@test
def a_crossed_scope_is_saved_by_name_and_has_the_outer_id_in_part():
    stat("--by", "thread/function", "--save", "run.pmux", "two_threads")
    result = report("run.pmux")
    pager = next(row["id"] for row in result.all("share", "thread") if row["detail"] == "pager")
    assert [row["part"] for row in result.all("share", "thread/function", "faults")] == [pager]
    ranks = report("run.pmux", "run.pmux", "--by", "rank/function")
    assert [row["part"] for row in ranks.all("share", "rank/function", "faults")] == ["0", "1"]


main()
