"""The counters that pmux asks for, against those that each release of ROCm defines."""

import functools
import gzip
import importlib.util
from collections import defaultdict
from pathlib import Path

from harness import data, main, need, stat, test, write
from machines import calls, machine

GPUS = (90008, 90010, 90402, 90500, 110000, 110003, 110500, 110501, 120000, 120001)


@functools.cache
def definitions(release):
    """Each architecture's counters."""
    need(importlib.util.find_spec("yaml"), "PyYAML")
    import yaml

    with gzip.open(data(f"amdgpu/rocprofiler-sdk/releases/counter_defs_{release}.yaml.gz")) as file:
        tree = yaml.load(file, yaml.CBaseLoader)
    counters = defaultdict(set)
    for counter in tree.get("rocprofiler-sdk", {}).get("counters", []):
        for definition in counter["definitions"]:
            for architecture in definition["architectures"]:
                counters[architecture].add(counter["name"])
    for name, counter in tree.items():
        if "architectures" in counter:
            for architecture in "/".join(counter["architectures"]).split("/"):
                counters[architecture].add(name)
    return counters


@test
def every_pass_asks_only_for_what_the_release_has():
    for release in ("6.3", "6.4", "7.0"):
        for version in GPUS:
            environment = machine(version, RELEASE=release, COUNTERS="known")
            known = definitions(release)[environment["ARCHITECTURE"]]
            write("known", "\n".join(known))
            Path("calls").unlink(missing_ok=True)
            ours = stat("-b", "amdgpu", "-m", "all", "--", "true", env=environment)
            asked = {word for call in calls()[1:] for word in call.split(" -")[0].split()[1:]}
            assert {word for word in asked if not word.startswith("pmux_")} <= known, (
                release,
                version,
            )
            assert ours.value("calls", "kernel", "crunch") == 2
            assert (
                bool(ours.row("Waves", "kernel", "crunch")["value"]) == bool(known) == bool(asked)
            )


main()
