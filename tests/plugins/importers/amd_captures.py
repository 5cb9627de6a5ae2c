"""AMD's definitions and real captures, against the results of AMD's own tools."""
import json
import re

from harness import *

GPUS = {"gfx9": "gfx906", "gfx10": "gfx1010", "gfx103": "gfx1030", "gfx11": "gfx1100"}
CONSTANTS = dict(NUM_SHADER_ENGINES=4, NUM_SHADER_ARRAYS=8, NUM_SIMDS=160, NUM_CUS=80,
                 NUM_PRIM_PIPES=4, SU_CLOCKS_PRIM=1, MAX_WAVES=2560, TS_FREQ=100000000)


def gpuperfapi_variants():
    pmux("catalog", "add", "--name", "gpa", data("amdgpu/gpuperfapi"))
    for path in sorted(data("amdgpu/gpuperfapi").glob("*/expected/*.compiled.tsv")):
        api, generation = path.name.split(".")[0].split("_")
        yield path, api, generation, table(path, delimiter="\t", quoting=csv.QUOTE_NONE)


@test
def every_guid_of_gpuperfapi():
    checked = 0
    for _, api, generation, expected in gpuperfapi_variants():
        listed = json.loads(pmux("list", "--gpu", GPUS[generation], "--format", "json").stdout)
        ours = {row["name"]: row for row in listed["rows"] if row.get("source") == f"gpa-{api}"}
        assert len(ours) == len(expected), (api, generation, len(ours), len(expected))
        for row in expected:
            found = ours[row["name"]]
            assert (found["guid"], found["groups"], found["usage"], found["type"]) == \
                (row["guid"], row["group"], row["usage"], row["type"]), (found, row)
            checked += 1
    assert checked == 767, checked
    assert_in("Total wavefronts.",
              pmux("explain", "--gpu", "gfx906", "e8999836-489d-80a6-8e94-2c3ea191fd58").stdout)


@test
def every_value_of_gpuperfapi():
    """Each case becomes a dispatch of a capture, whose other counters are 0."""
    mismatches, checked = [], 0
    for path, api, generation, compiled in gpuperfapi_variants():
        names_file = path.parents[1] / f"public_counter_names_{api}_{generation}.txt"
        names = dict(re.findall(r"^(\d+) , (\S+)", names_file.read_text(), re.M))
        inputs = {row["name"]: re.findall(r"\d+", row["hw_indices"]) for row in compiled}
        cases = table(str(path).replace("compiled.tsv", "values.tsv.gz"), delimiter="\t")
        lines = ["Index,KernelName,gpu-id,grd,wgr,BeginNs,EndNs," + ",".join(names.values())]
        for number, case in enumerate(cases):
            given = dict(zip(inputs[case["name"]], re.findall(r"\d+", case["inputs"])))
            lines.append(f"{number},k{number},0,64,64,{10 * number + 1},{10 * number + 6}," +
                         ",".join(given.get(index, "0") for index in names))
        ours = report("--gpu", GPUS[generation], "-m", f"gpa-{api}:all",
                      *(f"--set={name}={value}" for name, value in CONSTANTS.items()),
                      write("results.csv", "\n".join(lines) + "\n"))
        for number, case in enumerate(cases):
            row = [row for row in ours.all(case["name"], "kernel", f"k{number}")
                   if row["kind"] == "metric"][0]
            if not row["value"] or not near(float(row["value"]), float(case["value"]), 1e-9):
                mismatches.append((path.name, case["name"], case["value"], row["value"], row["reason"]))
            checked += 1
    assert_none(mismatches)
    assert checked == 3 * 767, checked


def check_kernels(capture, expected, columns, name_column="Name"):
    ours = report(capture)
    assert len({row["id"] for row in ours.all("calls", "kernel")}) == len(expected)
    for row in expected:
        for theirs, (name, scale, tolerance) in columns.items():
            assert_near(ours.value(name, "kernel", row[name_column]), float(row[theirs]) * scale,
                        1e-9, tolerance)


@test
def every_row_of_the_vendors_kernel_statistics():
    common = {"Calls": ("calls", 1, 0), "TotalDurationNs": ("total_ns", 1, 0)}
    folders = sorted(data("amdgpu/rocprof-v1").iterdir())
    for folder in folders:
        check_kernels(next(folder.glob("results.csv*")), table(folder / "results.stats.csv"),
                      {**common, "AverageNs": ("mean_ns", 1, 1), "Percentage": ("share", 1, 1e-6)})
    assert len(folders) == 4
    folder = data("amdgpu/rocprofv3/flash_attn_func_MI350X")
    check_kernels(folder, table(folder / "discover_kernel_stats.csv"),
                  {**common, "AverageNs": ("mean_ns", 1, 1e-5), "Percentage": ("share", 1, 0.006),
                   "MinNs": ("min_ns", 1, 0), "MaxNs": ("max_ns", 1, 0),
                   "StdDev": ("stddev_ns", 1, 1e-5)})
    folder = data("amdgpu/rocpd/batched_gemm_MI300X")
    check_kernels(folder / "results.db.gz", table(folder / "top_kernels.csv"),
                  {"total_calls": ("calls", 1, 0), "total_duration": ("total_ns", 1000, 1),
                   "average": ("mean_ns", 1000, 1), "percentage": ("share", 1, 1e-6)}, "name")


@test
def the_other_captures_are_read_whole():
    training = report(data("amdgpu/rocprofv3/training_MI350X_json"))
    assert training.value("dispatches") == 43915
    for folder in data("amdgpu/rocprofiler-compute/v3").glob("vcopy_*"):
        assert report(folder).value("SQ_WAVES", "kernel") == 3 * 16384, folder
    unrelated = data("amdgpu/rocprofv3/hipkittens")
    assert report(unrelated).value("Kernel_Bound") == \
        report(unrelated / "hit_rate_counter_collection.csv").value("Kernel_Bound")
    wrong_state = report(data("amdgpu/rocprofv3/rx9070xt_gfx1201/power_auto"))
    assert_in("profile_standard", wrong_state.notes)
    assert any(row["status"] == "suspect" for row in wrong_state.rows)


def compare_tables(configs, capture, tables, relative, absolute):
    """`tables` maps an id such as 2.1 to the vendor's CSV. Returns how many cells agree, and those
    that pmux has no value for."""
    pmux("catalog", "add", "--name", "panels", configs)
    ours = report("-m", "panels:all", "--top", "1", capture)
    mismatches, agreed, lacking = [], 0, []
    for place, path in tables.items():
        if place.split(".")[0] in ("0", "1", "3", "18", "19", "20"):
            continue
        for row in table(path):
            title, first = next(iter(row.values())), True
            for column, text in row.items():
                if column not in ("Value", "Avg", "Mean", "Count", "Min", "Q1", "Median", "Q3",
                                  "Max"):
                    continue
                name = f"{place} {title}" + ("" if first and column != "Min" else f" ({column.lower()})")
                first = False
                if not re.fullmatch(r"-?[\d.]+(e[-+]?\d+)?", text):
                    continue
                cell = ours.row(name)
                if not cell["value"]:
                    lacking.append((name, text, cell["reason"]))
                elif near(float(cell["value"]), float(text), relative, absolute):
                    agreed += 1
                else:
                    mismatches.append((name, text, cell["value"]))
    assert_none(mismatches)
    return agreed, lacking


@test
def the_tables_of_omniperf_on_mi100_and_mi200():
    folder = data("amdgpu/rocprofiler-compute/omniperf-1.0.3")
    for capture, least in (("mixbench_mi200", 660), ("mixbench_mi100", 619)):
        tables = {f"{int(path.stem) // 100}.{int(path.stem) % 100}": path
                  for path in (folder / capture / "prev_analysis").iterdir()}
        agreed, lacking = compare_tables(folder / "configs", folder / capture, tables, 1e-9, 1e-12)
        assert_none(lacking)
        assert agreed >= least, agreed


@test
def the_tables_of_rocprof_compute_on_mi308x():
    folder = data("amdgpu/rocprofiler-compute/monte_carlo_MI308X")
    tables = {path.name.split("_")[0]: path for path in folder.glob("[0-9]*_*.csv")}
    agreed, lacking = compare_tables(folder / "configs_gfx942_2025-01", folder, tables, 0, 0.00501)
    assert_none([cell for cell in lacking if "_ACCUM" not in cell[2]])
    assert agreed >= 742, agreed


LIMITS = dict(SQ=8, TA=2, TD=2, TCP=4, TCC=4, SPI=6, CPC=2, CPF=2, GRBM=2, TCA=4, GDS=4)


@test
def no_more_passes_than_rocprof_compute():
    folders = sorted(data("amdgpu/rocprofiler-compute/v3").glob("*/perfmon"))
    for folder in folders:
        lists = [re.search(r"pmc:(.*)", path.read_text())[1].split() for path in folder.glob("*.txt")]
        lists = [names for names in lists if names]
        wanted = set()
        for names in lists:
            for before, name in zip([""] + names, names):
                wanted.add(f"{before}_ACCUM" if name == "SQ_ACCUM_PREV_HIRES" else name)
        gpu = table(folder.parent / "sysinfo.csv")[0]["gpu_arch"]
        done = pmux("plan", "--gpu", gpu, "--format", "csv", "-e", ",".join(sorted(wanted)))
        assert done.stderr == "", done.stderr
        passes = {}
        for row in parse(done.stdout):
            block, event = re.match(r"block=(\w+),event=(\d+)", row["encoding"]).groups()
            used = passes.setdefault(row["pass"], {}).setdefault(block, set())
            used |= {event, f"{event} added up"} if "accumulate" in row["encoding"] else {event}
            wanted.remove(row["name"])
        assert not wanted, wanted
        assert len(passes) <= len(lists), (folder, len(passes), len(lists))
        assert all(len(events) <= LIMITS[block]
                   for blocks in passes.values() for block, events in blocks.items())
        print(f"{folder.parent.name}: {len(passes)} passes, against {len(lists)}")
    assert len(folders) >= 5


@test
def both_layouts_of_counter_defs_convert_whole():
    for name in ("counter_defs.yaml", "counter_defs_2024-10.yaml"):
        pmux("catalog", "add", "--name", "sdk", data("amdgpu/rocprofiler-sdk") / name)
        rows = parse(pmux("list", "--gpu", "gfx90a", "-m", "sdk:all", "--format", "csv").stdout)
        metrics = [row for row in rows if row["source"] == "sdk"]
        assert len(metrics) > 150
        assert_none([(row["name"], row["reason"]) for row in metrics if row["reason"]])
        capture = data("amdgpu/rocprofiler-compute/v3/vcopy_MI200")
        ours = report("-m", "sdk:VALUInsts", "-e", "SQ_INSTS_VALU", capture)
        assert_near(ours.value("VALUInsts"), ours.value("SQ_INSTS_VALU") / (3 * 16384), 1e-9)


main()
