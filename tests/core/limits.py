"""Input past each limit of docs/formats.md is refused, in 512 MB and 10 seconds of CPU time."""
import resource

from harness import *

CAPTURE = SOURCE / "tests/fixtures/perf_stat/intervals.csv"


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (512 << 20, 512 << 20))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


def refuses(words, *options):
    assert_in(words, pmux(*options, status=2, preexec_fn=cap).stderr)


def refuses_yaml(words, text):
    refuses(words, "report", "-c", write("m.yaml", text), CAPTURE)


def formula(text):
    return f'metrics: [{{name: A, expr: "{text}"}}]'


@test
def size_of_yaml():
    refuses_yaml("64 M", "# " + "x" * (65 << 20))
    refuses("64 M", "report", "-c", "/dev/zero", CAPTURE)


@test
def nesting_of_yaml_and_json():
    refuses_yaml("32", "metrics: " + "[" * 1000000)
    write("deep/core.json", '{"product_configuration": 1, "metrics": 1, "events": ' + "[" * 1000000)
    refuses("core.json", "catalog", "add", "deep/core.json")


@test
def aliases_of_yaml():
    lines = ["a0: &a0 [x, x]"] + [f"a{i}: &a{i} [{f'*a{i - 1}, ' * 9}x]" for i in range(1, 20)]
    refuses_yaml("aliases", "\n".join(lines))


@test
def depth_of_includes():
    for i in range(40):
        write(f"{i}.yaml", f"include: {i + 1}.yaml")
    refuses_yaml("32", "include: 0.yaml")


@test
def depth_of_expressions():
    assert report("-c", write("m.yaml", formula("(" * 100 + "1" + ")" * 100)), CAPTURE).value("A") == 1
    assert report("-c", write("m.yaml", formula("cycles" + " + 1" * 50000)), CAPTURE).value("A") == 51000
    for text in ("(" * 100000, "-" * 100000 + "1", "not " * 100000 + "1", "abs(" * 100000, "1 if 0 else " * 100000):
        refuses_yaml("400", formula(text))
    refuses_yaml("400", "metrics:\n" + "".join(f"- {{name: M{i}, expr: M{i + 1}}}\n" for i in range(50000)))


@test
def length_of_names_and_lines():
    refuses_yaml("1024", f"metrics: [{{name: {'n' * 1025}, expr: 1}}]")
    refuses_yaml("1024", formula("n" * 100000))
    refuses("1024", "stat", "-e", "n" * 100000, "true")
    refuses("16 M", "report", write("long.csv", CAPTURE.read_text() + "9" * (17 << 20)))


@test
def expansion_of_gzip():
    bomb = gzip.compress(CAPTURE.read_bytes()) + gzip.compress(b"\n" * (16 << 20)) * 1000
    refuses("500 times", "report", write("bomb.csv.gz", bomb))


main()
