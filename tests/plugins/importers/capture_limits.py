"""Each limit on captures, just below and just above, with memory and CPU time capped."""
import gzip
import os
import random
import resource

from harness import Report, assert_in, main, pmux, test, write

MIB = 1 << 20
COUNT = "5,,faults,9,100.00,,\n"


def attempt(content, *options, status, memory=256):
    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
        if os.environ.get("PMUX_SANITIZE", "") in ("", "OFF"):
            resource.setrlimit(resource.RLIMIT_DATA, (memory * MIB, memory * MIB))

    return pmux("report", "--format", "csv", *options, write("capture", content), status=status,
                preexec_fn=cap)


def check(make, limit, message, *options, memory=256):
    assert Report(attempt(make(limit), *options, status=0, memory=memory).stdout).rows
    assert_in(message, attempt(make(limit + 1), *options, status=2, memory=memory).stderr)


@test
def a_line():
    check(lambda length: f"{COUNT}{'x' * length}\n", 16 * MIB - 1, "longer than 16 MiB")


@test
def columns():
    def make(count):
        padding = "," * (count - 4)
        return f"KernelName,gpu-id,BeginNs,EndNs\nk,0,1,2{padding}\n"

    check(make, 100000, "more than 100000 fields")


@test
def the_name_of_an_event():
    check(lambda length: f"5,,{'e' * length},9,100.00,,\n", 1024, "1024 bytes")
    check(lambda length: f"a 1 1.000000: 5 {'e' * length}: 10 f (m)\n", 1024, "1024 bytes")


@test
def a_gzipped_file():
    def make(megabytes, noise=0):
        lines = "".join(f"{random.getrandbits(256):x}\n" for _ in range(noise))
        return gzip.compress((COUNT + lines + ("x" * (MIB - 1) + "\n") * megabytes).encode(), 9)

    random.seed(1)
    check(make, 63, "over 500 times its size")
    attempt(make(70, noise=3000), status=0)
    attempt(make(70, noise=1000), status=2)


@test
def events_of_perf_stat():
    check(lambda count: "".join(f"5,,e{i},9,100.00,,\n" for i in range(count)), 32768,
          "32768 events")


@test
def copies_of_an_event():
    check(lambda count: COUNT * count, 1024, "1024 copies", "--option", "perf_stat.repeats=groups")


@test
def threads_of_perf_stat():
    check(lambda count: "".join(f"t-{i},{COUNT}" for i in range(count)), 131072,
          "131072 CPUs or threads")


@test
def counts_in_an_interval():
    """Each CPU has room for every event up to its last."""
    events = "".join(f"1.0,CPU0,5,,e{i},9,100.00,,\n" for i in range(8192))
    check(lambda cpus: events + "".join(f"1.0,CPU{i},5,,e8191,9,100.00,,\n"
                                        for i in range(1, cpus)),
          1024, "8388608 counts", memory=1024)


@test
def totals_of_perf_script():
    events = "".join(f"a 0 1.000000: 5 e{i}: 10 f (m)\n" for i in range(4096))
    check(lambda threads: events + "".join(f"a {i} 1.000000: 5 e4095: 10 f (m)\n"
                                           for i in range(1, threads)),
          4096, "16777216 totals", "--top", "1", memory=1024)


@test
def events_of_perf_script():
    check(lambda count: "".join(f"a 1 1.000000: 5 e{i}: 10 f (m)\n" for i in range(count)), 4096,
          "4096 events", "--top", "1")


@test
def frames():
    check(lambda count: "a 1 1.000000: 5 cs: \n" + "\t10 f (m)\n" * count, 65536, "65536 frames")


main()
