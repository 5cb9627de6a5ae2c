"""Real traces of torch.profiler and Nsight Systems, against totals derived without pmux."""
import gzip
import json
import sqlite3
from collections import Counter, defaultdict
from decimal import Decimal
from pathlib import Path

from harness import assert_in, assert_near, data, main, pmux, report, table, test, write

CAUSES = ("host_work", "launch", "sync", "allocation", "stall")


@test
def every_trace_has_its_expected_totals():
    for expected in table(data("traces/expected.csv")):
        ours = report("--save", "a.pmux", data("traces") / expected["file"])
        times, calls = Counter(), Counter()
        for row in ours.all("total_ns", "kernel"):
            if row["value"]:
                times[row["id"]] += int(row["value"])
                calls[row["id"]] += ours.value("calls", "kernel", row["id"], row["device"])
        top = max(times, key=times.get, default="")
        found = {"file": expected["file"], "kernels": calls.total(), "kernel_ns": times.total(),
                 "distinct_kernels": len(times), "top_kernel_calls": calls[top],
                 "top_kernel_ns": times[top], "top_kernel": top[:100]}
        profile = sqlite3.connect("a.pmux")
        for count, time, name in (("copies", "copy_ns", "Memcpy%"),
                                  ("fills", "fill_ns", "Memset%")):
            found[count], found[time] = profile.execute(
                "SELECT count(*), coalesce(sum(duration_ns), 0) FROM records "
                "WHERE kind = 'copy' AND name LIKE ?", (name,)).fetchone()
        profile.close()
        assert {key: str(value) for key, value in found.items()} == expected, found


@test
def ranks_have_their_expected_overlap():
    names = {"span_ns": "duration_time", "idle_ns": "accelerator_idle_ns",
             "computation_ns": "accelerator_computation_ns",
             "communication_ns": "accelerator_communication_ns",
             "both_ns": "accelerator_overlap_ns"}
    rows = table(data("traces/overlap.csv"))
    ours = report(*(data("traces") / row["file"] for row in rows))
    for rank, expected in zip("01", rows, strict=True):
        for column, name in names.items():
            assert ours.value(name, "rank", rank) == int(expected[column]), (rank, name)
    assert_in("wait for rank 1", ours.notes)


@test
def a_verdict_on_ranks_names_ranges_and_kernels_of_its_own_kind():
    ranks = [data(f"traces/pytorch/rank{rank}.json.gz") for rank in "01"]
    ours = report("--by", "operator", *ranks)
    # Autograd's thread launches the backward pass, inside a range of the main thread.
    assert ours.value("accelerator_idle_ns", "operator", "## backward ##") > 100e6
    pmux("report", "-o", "a.html", *ranks)
    # All of communication is in one kernel, of which rank 0 has 396.199 ms and rank 1 379.053.
    assert_in("51% of it is in the kernel ncclKernel_SendRecv", Path("a.html").read_text())


def torch_events(name):
    with gzip.open(data(f"traces/pytorch/{name}.json.gz")) as file:
        events = json.load(file, parse_float=Decimal)["traceEvents"]
    ranges, calls, kernels = defaultdict(list), {}, []
    for event in (each for each in events if each["ph"] == "X"):
        begin, duration = int(event["ts"] * 1000), int(event["dur"] * 1000)
        if event["cat"] in ("cpu_op", "user_annotation"):
            ranges[event["tid"]].append((begin, begin + duration, event["name"]))
        elif event["cat"] == "cuda_runtime":
            calls[event["args"]["correlation"]] = event["tid"], begin
        elif event["cat"] == "kernel":
            kernels.append((event["args"]["correlation"], duration))
    return ranges, [(*calls.get(number, (None, 0)), duration) for number, duration in kernels]


def nsys_events(path):
    export = sqlite3.connect(write("a.sqlite", gzip.decompress(path.read_bytes())))
    ranges = defaultdict(list)
    for thread, begin, end, text in export.execute(
            "SELECT globalTid, start, end, text FROM NVTX_EVENTS"):
        ranges[thread].append((begin, end, text.split(", seq = ")[0].split(", op_id = ")[0]))
    return ranges, export.execute(
        "SELECT globalTid, r.start, k.end - k.start FROM CUPTI_ACTIVITY_KIND_KERNEL k "
        "LEFT JOIN CUPTI_ACTIVITY_KIND_RUNTIME r "
        "ON r.correlationId = k.correlationId AND globalTid >> 24 = globalPid >> 24").fetchall()


def check_operators(path, ranges, launches):
    own, inclusive = Counter(), Counter()
    for thread, time, duration in launches:
        around = [each for each in ranges[thread] if each[0] <= time < each[1]]
        names = [each[2] for each in sorted(around, key=lambda each: (each[0], -each[1]))]
        own[names[-1] if names else "[none]"] += duration
        for name in set(names or ["[none]"]):
            inclusive[name] += duration
    ours = report("--by", "operator", path)
    for name, expected in (("total_ns", own), ("inclusive_ns", inclusive)):
        found = Counter({row["id"]: int(row["value"]) for row in ours.all(name, "operator")})
        assert found == expected, (path, name, found - expected, expected - found)
    assert own.total() == ours.value("dispatch_ns")
    idle = ours.value("accelerator_idle_ns")
    assert_near(sum(ours.value(f"idle_{cause}_ns") for cause in CAUSES), idle)
    plain = report(path)
    for cause in CAUSES:
        assert ours.value(f"idle_{cause}_ns") == plain.value(f"idle_{cause}_ns"), (path, cause)
    rows = ours.all("accelerator_idle_ns", "operator")
    assert_near(sum(float(row["value"]) for row in rows), idle)


@test
def operators_agree_with_a_join_by_correlation():
    for name in ("alexnet_a100", "event_sync_a100", "minitoy_mi250", "rank0", "rank1",
                 "training_v100"):
        check_operators(data(f"traces/pytorch/{name}.json.gz"), *torch_events(name))
    path = data("traces/nsys/two_h100.sqlite.gz")
    check_operators(path, *nsys_events(path))


@test
def counters_without_times_give_kernels_their_counts():
    path = data("traces/pytorch/counters_a100.json.gz")
    name = "smsp__sass_thread_inst_executed_op_ffma_pred_on.sum"
    events = json.loads(gzip.decompress(path.read_bytes()))["traceEvents"]
    assert report(path).value(name) == sum(event.get("args", {}).get(name, 0) for event in events)


@test
def a_gzipped_trace_that_is_cut_gives_what_is_whole():
    packed = data("traces/pytorch/training_v100.json.gz").read_bytes()
    ours = report(write("a.json.gz", packed[:len(packed) * 3 // 4]))
    assert 0 < ours.value("dispatches") < 4350 and ours.row("dispatches")["status"] == "estimated"
    assert_in("cut short", ours.notes)


main()
