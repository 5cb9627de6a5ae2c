"""Small traces whose every gap has one known cause."""
import gzip
import json
import re

from harness import SOURCE, assert_in, main, pmux, refusal, report, test, write

TRACE = SOURCE / "tests/fixtures/torch/trace.json"
EXPORT = SOURCE / "tests/fixtures/nsys/export.sqlite"
CAUSES = {"host_work": 900, "launch": 1010, "sync": 230, "allocation": 400, "stall": 500}


def changed(name, keeps=lambda event: True, **members):
    trace = json.loads(TRACE.read_text())
    trace["traceEvents"] = list(filter(keeps, trace["traceEvents"]))
    return write(name, json.dumps({**trace, **members}))


def values(ours):
    return [(row["scope"], row["id"], row["name"], row["value"]) for row in ours.rows]


@test
def each_gap_goes_to_its_cause_and_operator():
    ours = report("--by", "operator", TRACE)
    assert {cause: ours.value(f"idle_{cause}_ns") / 1000 for cause in CAUSES} == CAUSES
    assert ours.value("accelerator_idle_ns") == 1000 * sum(CAUSES.values())
    assert ours.value("idle_host_work_ns", "operator", "load é") == 900000
    assert ours.value("idle_allocation_ns", "operator", "aten::empty") == 400000
    assert ours.value("own_copy_ns", "operator", "aten::item") == 80000
    assert ours.value("total_ns", "operator", "aten::mm") == 100000
    assert ours.value("total_ns", "operator", "step") == 780001
    assert ours.value("inclusive_ns", "operator", "step") == ours.value("dispatch_ns") == 880001
    assert ours.value("Peak_GPU_Memory") == 4096
    assert ours.bottlenecks() == ["Host_Bound", "Launch_Overhead"]
    assert report("--by", "operator/kernel", TRACE).row(
        "total_ns", "operator/kernel", "_Z4gemmPfi")["part"] == "aten::mm"


@test
def without_the_hosts_calls_the_causes_are_unavailable():
    ours = report(changed("a.json", lambda event: not event.get("cat", "").startswith("cuda_")))
    assert ours.value("Host_Bound") == report(TRACE).value("Host_Bound")
    assert ours.row("Launch_Overhead")["status"] == "unavailable"
    assert ours.bottlenecks() == ["Host_Bound"]


@test
def names_are_demangled_and_either_form_filters():
    for pattern in ("^_Z4gemm", r"^gemm\(float"):
        [row] = report("--kernel", pattern, TRACE).all("calls", "kernel")
        assert (row["id"], row["demangled"]) == ("_Z4gemmPfi", "gemm(float*, int)")
    assert_in("\n  gemm  ", pmux("report", TRACE).stdout)


@test
def a_window_keeps_its_time_or_its_ranges_work():
    ours = report("--window", "1.01ms:1.51ms", TRACE)
    assert [ours.value(name) for name in ("duration_time", "dispatches", "copies",
                                          "Peak_GPU_Memory")] == [500000, 1, 1, 1024]
    assert ours.value("Kernel_Bound") == 38
    assert_in("the time of copies went to Memcpy DtoH", ours.notes)
    ours = report("--window", "aten::m*", TRACE)
    assert (ours.value("duration_time"), ours.value("dispatch_ns")) == (106000, 100000)
    assert report("--window", "absent", TRACE).row("Host_Bound")["status"] == "unavailable"
    assert_in("does not end after", refusal("report", "--window", "2:1", TRACE))
    assert_in("neither seconds", refusal("report", "--window", "1,5:2", TRACE))


@test
def a_window_that_is_not_there_holds_no_zeros():
    ours = report("--window", "absent", TRACE)
    for name in ("dispatches", "dispatch_ns", "Copied_Bytes"):
        assert ours.row(name)["status"] == "unavailable", name
    pmux("diff", "--window", "absent", TRACE, TRACE, "--fail-if", "Copied_Bytes > 5%", status=1)


@test
def kernels_without_a_launch_are_told_of():
    launches = [event for event in json.loads(TRACE.read_text())["traceEvents"]
                if "Launch" in event.get("name", "")]
    lacking = changed("a.json", lambda event: event != launches[0])
    assert_in("launch was not traced: 1", report("--by", "operator", lacking).notes)
    assert "not traced:" not in report("--by", "operator", TRACE).notes


@test
def cycles_of_one_rank_are_not_taken_for_ranks_in_silence():
    changed("cycles/a.json")
    changed("cycles/b.json")
    assert_in("a rank comes more than once", report("cycles").notes)


@test
def a_profile_gives_what_its_trace_did():
    direct = report("--by", "operator", "--save", "a.pmux", TRACE)
    assert sorted(values(report("a.pmux"))) == sorted(values(direct))
    assert report("--window", "aten::mm", "a.pmux").value("dispatch_ns") == 100000
    assert pmux("diff", "--fail-if", "Host_Bound > 1%", "a.pmux", TRACE).returncode == 0


@test
def the_way_a_trace_was_saved_changes_nothing():
    text = TRACE.read_text()
    events = json.loads(text)["traceEvents"]
    forms = ["\ufeff" + text.replace("\n", "\r\n"), gzip.compress(text.encode()),
             json.dumps(json.loads(text), sort_keys=True, indent=1), json.dumps(events[::-1]),
             text.replace('"ts": 1000,', '"ts": 1.0e3,'), text.replace('"kernel"', '"Kernel"'),
             text.replace('"python"', '"' + "x" * 700000 + '"')]
    for form in forms:
        assert sorted(values(report(write("a.json", form)))) == sorted(values(report(TRACE)))


@test
def a_cut_trace_is_marked_or_refused():
    text = TRACE.read_text()
    first_kernel_end = text.index("\n", text.index("_Z4gemm")) - 1
    for length in range(200, len(text) - 2, 197):
        path = write("a.json", text[:length])
        if length < first_kernel_end:
            assert_in("cut short", refusal("report", path))
            continue
        ours = report(path)
        assert ours.row("dispatch_ns")["status"] == "estimated" and not ours.bottlenecks()
        assert {row["status"] for row in ours.all("total_ns", "total")} == {"estimated"}
        assert_in("cut short", ours.notes)


@test
def damage_is_reported_with_its_line():
    text = TRACE.read_text()
    for old, new, message in (('"dur": 900}', '"dur" 900}', "a.json:8: the JSON is damaged"),
                              ('"python"', "[" * 300, "nest more than 256")):
        assert_in(message, refusal("report", write("a.json", text.replace(old, new))))
    assert_in("more after", refusal("report", write("a.json", text + text)))
    ours = report(write("a.json", text.replace('"dur": 190', '"dur": -1')))
    assert_in("a.json:21: left out an event of a GPU", ours.notes)
    assert ours.row("Host_Bound")["status"] == "suspect"
    assert_in("a.json:6: left out an event of a kind",
              report(write("a.json", text.replace("user_annotation", "novel"))).notes)


@test
def a_folder_has_ranks_and_names_the_one_that_is_waited_for():
    write("job/a.json", TRACE.read_text().replace("500.001", "100"))
    changed("job/b.json", distributedInfo={"rank": 0})
    ours = report("--by", "rank/operator", "job")
    assert [row["id"] for row in ours.all("Host_Bound", "rank")] == ["0", "3"]
    assert {row["part"]: row["value"] for row in ours.all("total_ns", "rank/operator", "step")} == {
        "0": "780001", "3": "380000"}
    assert_in("wait for rank 3", ours.notes)
    assert re.search(r"\n  rank .* elapsed ", pmux("report", "job").stdout)


@test
def a_choice_that_keeps_nothing_says_so():
    assert_in("--kernel absent matches no kernel", report("--kernel", "absent", TRACE).notes)
    assert "matches no" not in report("--kernel", "gemm", TRACE).notes
    assert_in("One is 'aten::mm'", report("--window", "MM", TRACE).notes)


@test
def the_verdict_has_its_time_and_can_be_explained_without_a_gpu():
    text = pmux("report", TRACE).stdout
    assert re.search(r"Launch_Overhead, 1.010 ms of [\d.]+ ms elapsed", text)
    assert_in("idle_launch_ns", pmux("explain", "Launch_Overhead").stdout)


@test
def an_export_has_graphs_open_ranges_memory_and_metrics():
    ours = report("--by", "operator", EXPORT)
    assert ours.value("total_ns", "kernel", "CUDA graph 2") == 1000
    assert ours.value("total_ns", "operator", "aten::mm") == 2000
    assert ours.value("inclusive_ns", "operator", "epoch") == 3000
    assert (ours.value("Peak_GPU_Memory"), ours.value("SMs Active")) == (150, 30)
    assert ours.value("duration_time") == 4000


@test
def a_report_of_nsight_is_refused_with_the_command_that_exports_it():
    path = write("run.nsys-rep", b"NVIDIA Tegra Profiler Report 2024@\0\1")
    assert_in(f"nsys export --type sqlite {path}", refusal("report", path))
    assert_in("Nsight Systems database",
              refusal("report", write("cut.sqlite", EXPORT.read_bytes()[:1500])))


main()
