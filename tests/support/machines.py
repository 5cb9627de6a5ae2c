"""Recorded machines: folders for PMUX_SYSROOT, made up or taken from `pmux verify --save`."""
import sqlite3
from contextlib import closing
from pathlib import Path

from harness import BUILD, write

PMUS = "sys/bus/event_source/devices"


def query(profile, statement):
    with closing(sqlite3.connect(profile)) as database:
        return database.execute(statement).fetchall()


def lay_out(folder, files):
    """Returns the environment in which pmux takes the folder for the machine."""
    root = Path(folder).resolve()
    for path, text in files.items():
        assert ".." not in Path(path).parts, f"{path} leaves the machine"
        write(root / path.lstrip("/"), f"{text}\n")
    return {"PMUX_SYSROOT": str(root)}


def unpack(profile, folder):
    """The machine that `pmux verify --save` described."""
    facts = query(profile, "SELECT key, value FROM facts WHERE key LIKE 'file:%'")
    return lay_out(folder, {key.removeprefix("file:"): text for key, text in facts})


def arm_pmu(name, kind, cpus, midr, codes, slots=0):
    """The files of a PMUv3 whose kernel lists these event codes."""
    files = {"type": kind, "cpus": ",".join(map(str, cpus)), "format/event": "config:0-15",
             "format/long": "config1:0", "format/rdpmc": "config1:1",
             "caps/slots": f"{slots:#010x}",
             **{f"events/common_{code:x}": f"event={code:#06x}" for code in codes}}
    return {**{f"{PMUS}/{name}/{path}": text for path, text in files.items()},
            **{f"sys/devices/system/cpu/cpu{cpu}/regs/identification/midr_el1": f"{midr:#018x}"
               for cpu in cpus}}


def arm_driver(little, big):
    """The environment that simulates the PMUs of types 1000 and 1001, on these two CPUs."""
    return {"LD_PRELOAD": f"{BUILD}/tests/lib/arm64_simulated_pmu.so", "SIMULATED_COUNTERS": "6",
            "SIMULATED_LITTLE": str(little), "SIMULATED_BIG": str(big),
            "ASAN_OPTIONS": "verify_asan_link_order=0"}
