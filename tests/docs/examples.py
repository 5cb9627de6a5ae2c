"""Runs the manual's `sh` and `console` blocks, loads its `yaml` blocks, and follows its links."""
import re

from harness import *

PAGES = [SOURCE / "README.md", *sorted(SOURCE.glob("docs/**/*.md"))]
# What a reader fills in, and what would run for long or outside the scratch folder.
STAND_INS = {"$(pkg-config --cflags pmux)": f"-I{SOURCE}/core/include", "-p 1234 -- sleep 5": "-p $$ -- sleep 0.1",
             "-lpmux": f"-I{SOURCE}/core/include -L{BUILD}/lib -Wl,-rpath,{BUILD}/lib -lpmux",
             "-o /var/lib/prometheus/node-exporter/pmux.prom": "-o pmux.prom -- true", "build/bin/pmux": "pmux",
             "$(pkg-config --cflags --libs pmux-static)": f"-I{SOURCE}/core/include {BUILD}/lib/libpmux.a -lyaml -lm",
             "pmux compare ./app": "pmux compare --time-limit 1 ./app",
             "build/examples/heat": f"{BUILD}/examples/heat"}


def blocks(page, *languages):
    return re.findall(rf"^```(?:{'|'.join(languages)})\n(.*?)^```", page.read_text(), re.M | re.S)


def lack_of(command):
    """What this machine lacks for the command, if anything."""
    backend = re.search(r"-b (nvidia|papi|opencl)|--gpu (sm_)|-c (papi)/", command)
    name = backend and next(filter(None, backend.groups())).replace("sm_", "nvidia")
    if name and not (BUILD / f"lib/pmux/backends/{name}.so").exists():
        return f"the {name} backend"
    if name == "papi" and pmux("doctor", "-b", "papi", status=None).returncode:
        return "a CPU that PAPI knows"
    if " -a " in command and os.geteuid() != 0:
        return "root"
    return "mpirun" if command.startswith("mpirun") and not shutil.which("mpirun") else None


def commands(page):
    """Each command with what it lacks here. The rest of a block reads the profiles that a command saves."""
    for language, block in re.findall(r"^```(sh|console)\n(.*?)^```", page.read_text(), re.M | re.S):
        inherited = None
        for line in block.splitlines():
            if line and (language == "sh" or line.startswith("$ ")) and "scripts/" not in line:
                command = line.removeprefix("$ ")
                lack = inherited or lack_of(command)
                yield command, lack
                if "--save" in command:
                    inherited = lack


def environment(command):
    """Stands in for the accelerator that the command names."""
    if "stat -b nvidia" in command:
        cupti = re.search(r"CUPTI_LIBRARY:FILEPATH=(.*)/", (BUILD / "CMakeCache.txt").read_text())[1]
        return dict(APP="cuda_work", LD_PRELOAD=f"{BUILD}/tests/lib/libcuda.so.1", LD_LIBRARY_PATH=cupti)
    if "stat -b amdgpu" in command:
        write("root/sys/devices/system/cpu/online", "0\n")
        write("root/sys/class/kfd/kfd/topology/nodes/1/properties", "simd_count 416\ngfx_target_version 90010\n")
        return dict(PMUX_SYSROOT=f"{Path.cwd()}/root", ARCHITECTURE="gfx90a",
                    PATH=f"{SOURCE}/tests/backends/amdgpu:{os.environ['PATH']}")
    return dict(APP="opencl_work launch 3") if "-b opencl" in command else {}


def furnish():
    fixtures = SOURCE / "tests/fixtures"
    for name in ("app", "program"):
        write(name, f"#!/bin/sh\nexec ${{APP:-{BUILD}/examples/heat fast 1}}\n").chmod(0o755)
    write("program.c", f"#include <pmux/pmux.h>\nvoid solve(void) {{}}\nint main(void) {{\n"
          f"{blocks(SOURCE / 'docs/regions.md', 'c')[0]}}}")
    write("mine.yaml", blocks(SOURCE / "docs/metrics.md", "yaml")[0])
    shutil.copy(fixtures / "perf_stat/text.txt", "perf.txt")
    shutil.copy(fixtures / "rocprof/results.csv", ".")
    shutil.copytree(fixtures / "perfmon", "perfmon")
    os.symlink(SOURCE / "examples", "examples")


@test
def commands_succeed():
    count = 0
    for page in PAGES:
        with tempfile.TemporaryDirectory(dir=".") as folder:
            os.chdir(folder)
            furnish()
            for command, lack in commands(page):
                if lack:
                    print(f"[SKIP] {command}: needs {lack}")
                    continue
                for old, new in STAND_INS.items():
                    command = command.replace(old, new)
                done = run("bash", "-c", command, env=environment(command), status=None, timeout=120)
                assert done.returncode in ((0, 1) if "--fail-if" in command else (0,)) and \
                    not re.search(r"warning: backend", done.stderr), (page.name, command, done.returncode, done.stderr[-300:])
                count += 1
            os.chdir("..")
    assert count > 40


@test
def yaml_loads():
    texts = [text for page in PAGES for text in blocks(page, "yaml")]
    assert len(texts) > 3
    for text in texts:
        pmux("list", "--cpu", "spr", "-b", "x86,linux", "-c", write("example.yaml", text))


@test
def links_lead_somewhere():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
                assert anchor in [re.sub(r"[^\w-]", "", each.lower().replace(" ", "-")) for each in headings], (page.name, anchor)


main()
