"""Pages with known contents, for the tests beside this file."""
from pathlib import Path

from harness import SOURCE, pmux, run, write

FIXTURES = SOURCE / "tests/support/profiles"
HOSTILE = "</script><img src=x onerror=\"document.title='broken'\">&amp;"
KERNEL_TREE = """
match: {gpu: model}
metrics:
  - {name: Compute_Limited, tree: limits, expr: 100 * FLOPs_Per_Second / 1e13, threshold: 1}
  - {name: Traffic_Limited, tree: limits, expr: 100 * traffic / total_ns / 1000, threshold: 1}
"""


def source_file():
    return write("app.c", "".join(f"\tline{n}(); // {HOSTILE}\r\n" for n in range(1, 61)))


def program(*options, output="page.html", source=None):
    """The samples and waits of `synthesize program`."""
    Path("app.pmux").unlink(missing_ok=True)
    run("synthesize", "program", "app.pmux", source or source_file(), HOSTILE)
    pmux("report", "-c", FIXTURES / "program.yaml", "app.pmux", "-o", output, *options)
    return output


def kernels():
    run("synthesize", "kernels", "kernels.pmux", 60)
    pmux("report", "-c", FIXTURES / "device.yaml", "-c", write("tree.yaml", KERNEL_TREE),
         "kernels.pmux", "-o", "page.html")
    return "page.html"


def long_tree():
    """Eight chains of six levels, of which only the first has advice."""
    lines = ["level: 6", "metrics:"]
    for chain in range(8):
        lines.append(f"  - {{name: Chain_{chain}_Level_1, tree: topdown, expr: 12 + 0 * work,"
                     f" threshold: 5, advice: Mend chain {chain}.}}")
        for level in range(2, 7):
            name, parent = (f"Chain_{chain}_Level_{each}" for each in (level, level - 1))
            lines.append(f"  - {{name: {name}, parent: {parent}, expr: {parent} - 1 + 0 * effort,"
                         f" threshold: self > 2 and parent >= 3}}")
    run("synthesize", "ranks", ".", 1)
    pmux("report", "-c", write("tree.yaml", "\n".join(lines)), "rank.0.pmux", "-o", "page.html")
    return "page.html"


def ranks(slow, count):
    """Captures of ranks that take 0.5 s, but for one that takes 2 s."""
    return [write(f"rank{rank:02}.txt", f"""
 Performance counter stats for './app':

           1,000      page-faults

       {2 if rank == slow else 0.5:.9f} seconds time elapsed
""") for rank in range(count)]
