"""Run by scripts/test-packages. BUILD is an installation that was moved, with pmux.deb beside it."""
import contextlib
import re

from harness import *

DEB = BUILD.parent / "pmux.deb"


@contextlib.contextmanager
def from_the_deb():
    if os.geteuid() != 0 or run("dpkg", "-s", "pmux", status=None).returncode == 0:
        run("dpkg", "-x", DEB, "unpacked")
        yield Path("unpacked/usr").resolve()
        return
    try:
        run("dpkg", "-i", DEB)
        yield Path("/usr")
    finally:
        run("dpkg", "--purge", "pmux")


def by_pkg_config(prefix, examples, out):
    ask = lambda *words: run("pkg-config", *words, "pmux", env={"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"}).stdout.split()
    for source in (examples / "backend/vmstat.c", examples / "writer/markdown.c"):
        run("cc", "-std=c99", "-Wall", "-Wextra", "-Wconversion", "-Werror", "-shared", "-fPIC", *ask("--cflags"),
            source, "-o", out / f"{source.stem}.so")
    shutil.copy(examples / "backend/vmstat.yaml", out)
    run("cc", "-O2", examples / "regions/heat.c", *ask("--cflags", "--libs"), f"-Wl,-rpath,{prefix}/lib", "-o", "heat")


def by_find_package(prefix, examples, name):
    run("cmake", "-S", examples / name, "-B", name, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", name)


def check_examples(prefix, env):
    write("run.yaml", "backends: [linux, vmstat]\nmetrics: [Machine_Faults, Fault_Count]")
    table = run(prefix / "bin/pmux", "stat", "-c", "run.yaml", "--format", "markdown", "ls", env=env).stderr
    machine, own = (float(re.search(rf"\| {name} \| ([\d.]+)", table)[1]) for name in ("Machine_Faults", "Fault_Count"))
    assert machine >= own > 20, table


def check_installation(prefix):
    examples, out = prefix / "share/doc/pmux/examples", write("modules/empty", "").parent
    by_pkg_config(prefix, examples, out)
    assert_in("passed", run(prefix / "bin/pmux", "check-backend", out / "vmstat.so").stdout)
    check_examples(prefix, {"PMUX_BACKEND_PATH": str(out), "PMUX_PLUGIN_PATH": str(out)})
    for name in ("backend", "writer"):
        by_find_package(prefix, examples, name)
    check_examples(prefix, {"PMUX_BACKEND_PATH": f"{Path.cwd()}/backend", "PMUX_PLUGIN_PATH": f"{Path.cwd()}/writer"})

    run(prefix / "bin/pmux", "stat", "--save", "run.pmux", "--", "./heat", "slow", "2")
    ours = Report(run(prefix / "bin/pmux", "report", "--format", "csv", "run.pmux").stdout)
    assert ours.bottlenecks() and ours.value("calls", "region", "step/sweep") == 2
    assert_in("step/sweep", run("./heat", "fast", "2", env={"PMUX_LEVEL": "1"}).stderr)
    assert_in("topdown-retiring", run(prefix / "bin/pmux", "plan", "--cpu", "spr").stdout)


@test
def the_moved_installation_works():
    check_installation(BUILD)


@test
def the_deb_works():
    with from_the_deb() as prefix:
        check_installation(prefix)


@test
def the_examples_install_themselves_where_pmux_looks():
    prefix = Path(shutil.copytree(BUILD, "prefix", symlinks=True)).resolve()
    for name in ("backend", "writer", "tracing", "sampling", "importer"):
        by_find_package(prefix, prefix / "share/doc/pmux/examples", name)
        run("cmake", "--install", name)
    check_examples(prefix, {})


@test
def a_program_links_by_find_package():
    write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.18)\nproject(p C)\nfind_package(pmux 1 REQUIRED)\n"
          f"add_executable(heat {SOURCE}/examples/regions/heat.c)\ntarget_link_libraries(heat pmux::pmux)")
    by_find_package(BUILD, Path.cwd(), ".")
    assert stat("--", "./heat", "fast", "1").value("calls", "region", "step") == 1


@test
def a_program_links_statically_in_both_ways():
    heat, env = SOURCE / "examples/regions/heat.c", {"PMUX_LEVEL": "1"}
    write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.18)\nproject(p C)\nfind_package(pmux 1 REQUIRED)\n"
          f"add_executable(heat {heat})\ntarget_link_libraries(heat pmux::static)")
    by_find_package(BUILD, Path.cwd(), ".")
    flags = run("pkg-config", "--cflags", "--libs", "pmux-static", env={"PKG_CONFIG_PATH": f"{BUILD}/lib/pkgconfig"})
    run("cc", heat, *flags.stdout.split(), "-o", "other")
    for program in ("./heat", "./other"):
        assert "libpmux" not in run("readelf", "-d", program).stdout
        assert_in("step/sweep", run(program, "fast", "1", env=env).stderr)


@test
def the_deb_needs_no_vendors_library():
    depends, suggests = (run("dpkg-deb", "-f", DEB, field).stdout for field in ("Depends", "Suggests"))
    for library in ("libc6", "libyaml", "libjansson", "libsqlite3", "zlib", "libdw"):
        assert_in(library, depends)
    assert not re.search("papi|cupti|cuda|opencl|rocm", depends) and "libpapi" in suggests, (depends, suggests)


@test
def each_command_has_a_man_page_with_its_options():
    need_program("man")
    pages = sorted(BUILD.glob("share/man/man*/*"))
    assert {"pmux.1", "pmux-why.1", "pmux-stat.1", "pmux.3"} <= {page.name for page in pages}
    for page in pages:
        done = run("man", "--warnings", "-l", page, env={"MANWIDTH": "200", "LC_ALL": "C.UTF-8"})
        assert not done.stderr, (page, done.stderr)
        if page.stem.startswith("pmux-"):
            for option in re.findall(r"^  .{4}(--[a-z-]+)", pmux(page.stem[5:], "--help").stdout, re.M):
                assert_in(option, done.stdout)


COMPLETIONS = (("pmux ex", "explain"), ("pmux stat --no-m", "--no-multiplex"), ("pmux diff --fail", "--fail-if"),
               ("pmux stat -m Waiting_F", "Waiting_For_CPU"), ("pmux stat -e cs,task-c", "cs,task-clock"),
               ("pmux report --format perf", "perfetto"), ("pmux report --by disp", "dispatch"))


@test
def bash_completes():
    for line, word in COMPLETIONS:
        offers = run("bash", "-c", f"source {BUILD}/share/bash-completion/completions/pmux; COMP_WORDS=({line});"
                     'COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _pmux pmux; echo "${COMPREPLY[@]}"').stdout
        assert offers.split() == [word], (line, offers)


@test
def zsh_completes():
    need_program("zsh")
    write(".zshrc", f"fpath=({BUILD}/share/zsh/vendor-completions $fpath); autoload compinit; compinit -u\n"
          "keep() { print -r -- $BUFFER >>lines; BUFFER= }; zle -N keep; bindkey -e '^T' keep")
    keys = "".join(f"{line}\t\x14" for line, _ in COMPLETIONS)
    write("drive.zsh", 'zmodload zsh/zpty; zpty z zsh -d -i; zpty -w z "print ready$((1 + 1))"; zpty -r z x "*ready2*"\n'
          'sleep 1; zpty -w z "$1"exit; zpty -r z >/dev/null; true')
    run("zsh", "-f", "drive.zsh", keys, env={"ZDOTDIR": str(Path.cwd()), "TERM": "xterm"}, timeout=60)
    assert [line.split()[-1] for line in Path("lines").read_text().splitlines()] == [word for _, word in COMPLETIONS]


main()
