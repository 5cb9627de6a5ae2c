"""The importer of `ncu --csv`, on pages written to its documented layout."""
from harness import *

KEYS = ["ID", "Process ID", "Process Name", "Host Name", "Kernel Name", "Context", "Stream",
        "Block Size", "Grid Size", "Device", "CC"]
KERNEL = "void f<float, 2>(int, float *)"
METRICS = [("dram__bytes_read.sum", "Mbyte", "134.22"), ("gpu__time_duration.sum", "us", "58.50"),
           ("smsp__inst_executed.sum", "inst", "9,961,472")]


def page(rows):
    return "==PROF== Connected to process 7 (/bin/a)\n==WARNING== careful\n" + \
        "".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in rows)


def launch(number):
    return [number, 7, "a", "127.0.0.1", KERNEL, 1, 7, "(256, 1, 1)", "(65536, 1, 1)", 0, "9.0"]


DETAILS = page([KEYS + ["Section Name", "Metric Name", "Metric Unit", "Metric Value"]] +
               [launch(n) + ["Command line profiler metrics", *metric]
                for n in range(2) for metric in METRICS])
RAW = page([KEYS + [name for name, _, _ in METRICS], [""] * len(KEYS) + [unit for _, unit, _ in METRICS]] +
           [launch(n) + [value for _, _, value in METRICS] for n in range(2)])


@test
def both_pages_give_the_same_kernel():
    for text in (DETAILS, RAW, DETAILS.replace("\n", "\r\n"), "\ufeff$ ncu --csv ./a\n" + RAW):
        ours = report(write("ncu.csv", text))
        assert ours.value("calls", "kernel", KERNEL) == 2
        assert ours.value("total_ns", "kernel", KERNEL) == 117000
        assert ours.value("Instructions", "kernel", KERNEL) == 2 * 9961472
        assert_near(ours.value("DRAM_Read_Bytes", "kernel", KERNEL), 2 * 134.22e6, 1e-9)
        assert not any(row["value"] for row in ours.all("Kernel_Bound"))


@test
def a_short_row_is_refused_by_its_line():
    assert_in("ncu.csv:10", refusal("report", write("ncu.csv", DETAILS + '"2","7"\n')))


main()
