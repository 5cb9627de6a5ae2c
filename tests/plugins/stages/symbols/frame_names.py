"""Names for all kinds of code, and notes where there can be none."""

import ctypes.util
import http.server
import os
import re
import shutil
import struct
import subprocess
import threading
from pathlib import Path

from harness import BUILD, SOURCE, assert_in, main, need, run, stat, test, write
from sampling import Capture, Stacks, ordinary_user, sample

CALLERS = BUILD / "tests/bin/callers"


def shape(name, ms=100, **options):
    return sample("--", CALLERS, name, ms, **options)


def copy_with(name, *options):
    run("objcopy", *options, CALLERS, name)
    return f"./{name}"


@test
def inlined_functions_are_frames_but_count_toward_their_caller():
    shape("inlining").expect("main;inlining;inner;innermost")
    report = stat("-b", "linux", "--by", "function,line", "--", CALLERS, "inlining", 100)
    assert report.value("share", "function", "inlining") > 70
    source = (SOURCE / "tests/plugins/stages/symbols/callers.c").read_text()
    first = source[: source.index("the inlined loop")].count("\n") + 1
    lines = (f"callers.c:{first}", f"callers.c:{first + 1}")
    assert (
        sum(float(row["value"]) for row in report.all("share", "line") if row["id"] in lines) > 70
    )


def at_symbols(program, addresses):
    """The functions that pmux finds at these addresses of a program's code."""
    segment = re.search(
        r"LOAD +(\S+) (\S+) \S+ (\S+) \S+ R E", run("readelf", "-lW", program).stdout
    )
    offset, begin, size = (int(number, 16) for number in segment.groups())
    capture = Capture()
    capture.map(Path(program).resolve(), begin + (1 << 32), size, offset)
    for index, address in enumerate(addresses):
        capture.sample(address + (1 << 32), period=index + 1)
    by_weight = {weight: stack for stack, weight in Stacks(capture.save()).weights.items()}
    return [by_weight[index + 1].split(";")[-2] for index in range(len(addresses))]


def labels(program):
    found = re.findall(r"^(\w+) <(.+)>:$", run("objdump", "-d", program).stdout, re.M)
    return {name: int(address, 16) for address, name in found}


@test
def linkage_tables_are_named_as_objdump_names_them():
    write("p.c", "#include <stdio.h>\nint main(int n, char **v) { puts(*v); return getchar(); }")
    layouts = [[], ["-Wl,-z,now"], ["-no-pie"]]
    if os.uname().machine == "x86_64":
        layouts.append(["-fcf-protection", "-Wl,-z,ibtplt"])
    for options in layouts:
        run("cc", "p.c", "-o", "p", *options)
        stubs = {name: at for name, at in labels("p").items() if name.endswith("@plt")}
        assert_in("puts@plt", stubs)
        assert at_symbols("p", [at + 4 for at in stubs.values()]) == list(stubs)


@test
def cpp_and_both_rust_manglings_are_read():
    names = {
        "_ZN7physics4stepIdEEvRT_": "void physics::step<double>(double&)",
        "_ZN4demo3mix17h0123456789abcdefE": "demo::mix",
        "_ZN4demo4stir17h0123456789abcdefE.llvm.123": "demo::stir",
        "_ZN45_$LT$demo..Grid$u20$as$u20$core..ops..Add$GT$3add17h0123456789abcdefE": (
            "<demo::Grid as core::ops::Add>::add"
        ),
        "_RNvNtCs1234_4demo4grid5sweep": "demo::grid::sweep",
        "_RINvCs1234_4demo3sumyEB2_": "demo::sum::<u64>",
        "_Rest": "_Rest",
    }
    source = "".join(f'void f{i}(void) __asm__("{name}"); void f{i}(void) {{}}\n'
                     for i, name in enumerate(names))  # fmt: skip
    write("p.c", source + "int main(void) {}")
    run("cc", "p.c", "-o", "p")
    assert at_symbols("p", [labels("p")[name] for name in names]) == list(names.values())


@test
def the_vdso_is_named():
    report = stat("-b", "linux", "-e", "cpu-clock:u", "--by", "function", CALLERS, "timing", 100)
    rows = [row for row in report.all("share", "function") if "[vdso]" in row["detail"]]
    assert_in("clock_gettime", max(rows, key=lambda row: float(row["value"]))["id"])


@test
def stripped_code_is_split_by_function():
    starts = labels(CALLERS)
    stacks = sample("--", copy_with("bare", "--strip-all"), "wider", 100)
    stacks.expect(";".join(f"bare+{starts[name]:#x}" for name in ("main", "wider", "spin", "leaf")))
    assert_in(f"symbols are lacking in {Path.cwd()}/bare", stacks.notes)


@test
def an_overwritten_program_lends_no_names_to_another():
    for options in ([], ["--remove-section=.note.gnu.build-id"]):
        copy_with("one", "--redefine-sym=leaf=first_work", *options)
        run(
            "objcopy",
            "--redefine-sym=leaf=second_work",
            *options,
            f"{CALLERS}_with_pointers",
            "two",
        )
        script = "cp one prog; ./prog wider 200; cp two prog; ./prog wider 200"
        stacks = sample("--", "sh", "-c", script)
        stacks.expect("second_work", 30, 55)
        assert stacks.share("first_work") >= 30 or "was replaced or removed" in stacks.notes


@test
def a_program_that_is_newer_than_a_capture_without_build_ids_lends_no_names():
    program = shutil.copy(CALLERS, "program")
    assert at_symbols(program, [labels(program)["leaf"]]) == ["leaf"]
    os.utime("perf.data", (0, os.stat(program).st_mtime - 1))
    assert_in("was replaced or removed", Stacks("perf.data").notes)


@test
def a_running_program_is_named_when_deleted_or_without_its_first_thread():
    user = ordinary_user()
    for name in ("threaded", "orphaned"):
        shutil.copy(CALLERS, "gone")
        with subprocess.Popen([*user, "./gone", name, "20000"]) as child:
            try:
                while len(os.listdir(f"/proc/{child.pid}/task")) < 2:
                    os.sched_yield()
                os.unlink("gone")
                stacks = sample("-p", child.pid, "--", "sleep", 0.2, user=user)
            finally:
                child.kill()
        stacks.expect("worker;wide;spin;leaf")


@test
def a_program_in_a_container_is_named_with_its_map():
    enter = ["unshare", "--map-root-user", "--mount", "--pid", "--fork"]
    need(run(*enter, "true", status=None).returncode == 0, "namespaces")
    script = f"exec 3<{CALLERS}; mount -t tmpfs none /tmp; cat <&3 >/tmp/inside; "
    script += "chmod +x /tmp/inside; /tmp/inside mapped 600"
    sample("--", *enter, "sh", "-c", script).expect("main;mapped;run_compiled;made at run time")


@test
def a_map_that_is_written_at_exit_names_the_whole_run():
    stacks = shape("mapped")
    os.unlink(f"/tmp/perf-{int(stacks.stdout)}.map")
    stacks.expect("main;mapped;run_compiled;made at run time")
    assert_in("there is no /tmp/perf-PID.map", shape("unmapped").notes)


@test
def a_jitdump_tells_apart_what_one_address_held_in_turn():
    stacks = shape("dumped", 200)
    stacks.expect("run_compiled;earlier", 65, 80)
    stacks.expect("run_compiled;later", 18, 30)


def compiled_code(*files):
    capture = Capture()
    for file in files:
        capture.map(file, 0x9000, 0x1000)
    capture.map("//anon", 0x1000, 0x1000)
    capture.sample(0x1010)
    capture.sample(0x1110)
    return Stacks("--option", "sample.maps=.", capture.save())


@test
def a_map_is_read_as_runtimes_write_it_and_damage_is_named():
    for text in (
        "1000 100 one\n1100 100 two words\n",
        "0x0000000000001000 0x0000000000000100 one\r\n\r\n0X1100\t100\ttwo words",
        "1000 200 stale\n1000 100 one\n1100 100 two words\n12",
    ):
        write("perf-7.map", text)
        stacks = compiled_code()
        assert (stacks.share("one"), stacks.share("two words"), stacks.notes) == (50, 50, "")
    write("perf-7.map", "1000 100 one\n11zz 100 two\n")
    stacks = compiled_code()
    assert stacks.share("one") == 50
    assert_in("perf-7.map is damaged, so some code has no name: line 2", stacks.notes)


@test
def a_damaged_jitdump_is_named():
    header = struct.pack("<6I2Q", 0x4A695444, 1, 40, 0, 0, 7, 0, 0)
    load = struct.pack("<IIQII4Q", 0, 64, 0, 7, 7, 0x1000, 0x1000, 0x100, 1) + b"moving\0\0"
    move = struct.pack("<IIQII5Q", 1, 64, 0, 7, 7, 0x1100, 0x1000, 0x1100, 0x100, 1)
    for content, share, cause in [
        (header + load + move, 100, ""),
        (header + load + move[:-9], 50, "it ends within the record at byte 104"),
        (header + load + bytes(16), 50, "the record at byte 104 is too short"),
        (b"not one" * 9, 0, "does not begin with a jitdump's header"),
    ]:
        stacks = compiled_code(write("jit-7.dump", content))
        assert stacks.share("moving") == share and bool(cause) == bool(stacks.notes)
        assert_in(cause, stacks.notes)


@test
def debuginfod_gives_symbols_where_it_is_asked_for():
    need(ctypes.util.find_library("debuginfod"), "libdebuginfod")
    build_id = re.search(r"Build ID: (\w+)", run("readelf", "-n", CALLERS).stdout)[1]
    os.makedirs(f"buildid/{build_id}")
    copy_with(f"buildid/{build_id}/debuginfo", "--only-keep-debug")
    with http.server.HTTPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler) as server:
        server.RequestHandlerClass.log_message = lambda *_: None
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        settings = {
            "DEBUGINFOD_URLS": f"http://127.0.0.1:{server.server_port}",
            "DEBUGINFOD_CACHE_PATH": f"{Path.cwd()}/cache",
            "no_proxy": "127.0.0.1",
        }
        stacks = sample("--", copy_with("bare", "--strip-all"), "inlining", 100, env=settings)
        server.shutdown()
    stacks.expect("main;inlining;inner;innermost")


main()
