"""When a tree names a bottleneck, and what it says of the nodes that it passes over."""
from harness import assert_in, main, pmux, report, test, write

CAPTURE = " Performance counter stats for './demo':\n\n     1,000      cycles\n"
TREE = """
trees: [{name: t, partition: true}]
metrics:
  - {name: Front, expr: front, unit: '%', tree: t, threshold: 15, range: [0, 100]}
  - {name: Waste, expr: waste, unit: '%', tree: t, threshold: 15, range: [0, 100]}
  - {name: Back, expr: back, unit: '%', tree: t, threshold: 20, partition: true}
  - {name: Memory, expr: memory, unit: '%', parent: Back, threshold: 20, range: [0, 100]}
  - {name: Core, expr: core, unit: '%', parent: Back, threshold: 10, description: Units}
  - {name: Work, expr: work, unit: '%', tree: t, threshold: 70}
  - {name: Light, expr: work - 1, unit: '%', parent: Work, threshold: 60}
"""


def options(**values):
    constants = {"front": 10, "waste": 10, "back": 50, "work": 30, "memory": 35, "core": 15}
    listed = ", ".join(f"{name}: {value}" for name, value in {**constants, **values}.items())
    return ["-c", write("m.yaml", f"constants: {{{listed}}}{TREE}"), write("in.txt", CAPTURE)]


def path(**values):
    return report(*options(**values)).bottlenecks()


@test
def the_sibling_of_a_suspect_value_is_not_the_bottleneck():
    assert path() == ["Back", "Memory"]
    assert path(front=10000, waste=-9980) == []
    assert path(memory=-5, core=55) == ["Back"]


@test
def impossible_counts_of_a_real_model_give_no_verdict():
    capture = write("in.txt", """ Performance counter stats for './demo':

     1,000,000,000      cycles
     2,000,000,000      idq_uops_not_delivered.core
     1,000,000,000      uops_retired.retire_slots
   401,000,000,000      uops_issued.any
                 0      int_misc.recovery_cycles
""")
    ours = report("--cpu", "skl", "--smt", "off", capture)
    assert (ours.value("Frontend_Bound"), ours.bottlenecks()) == (50, [])


@test
def a_node_is_not_named_while_a_sibling_without_a_value_could_be_larger():
    assert path(memory="cycles / 0") == ["Back"]
    assert path(core="cycles / 0") == ["Back", "Memory"]
    assert path(front=20, back="cycles / 0") == []


@test
def a_larger_sibling_is_shown_with_why_it_was_passed_over():
    text = pmux("report", *options(back=29.8, work=50.2, memory=19.6, core=10.2)).stdout
    assert_in("19.6%", text)
    assert_in("Memory is larger than Core, but under its own threshold.", text)
    assert_in("Work is larger than Back, but under its own threshold.", text)
    assert "is larger" not in pmux("report", *options()).stdout


main()
