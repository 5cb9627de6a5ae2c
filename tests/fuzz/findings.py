"""Each fuzz target accepts its fixture, and survives the inputs in found/TARGET."""
from harness import *


def statuses(words, text):
    text = text.partition("\0")[0]
    commands = " ".join(words).split(" ; ")
    return [pmux(*(text if word == "@" else word for word in command.split()), status=None,
                 timeout=20) for command in commands]


def targets():
    for line in (SOURCE / "tests/fuzz/targets").read_text().splitlines():
        if not line.startswith("#"):
            shutil.rmtree(os.environ["XDG_DATA_HOME"], ignore_errors=True)
            shutil.copytree(SOURCE / "tests/fixtures", ".", dirs_exist_ok=True)
            yield line.split()


@test
def every_target_accepts_its_fixture():
    for name, fixture, *words in targets():
        for done in statuses(words, Path(fixture).read_text(errors="replace")):
            assert done.returncode == 0, (name, done.stderr)


@test
def what_the_fuzzers_found_is_refused_or_read():
    for name, fixture, *words in targets():
        for found in (SOURCE / "tests/fuzz/found" / name).glob("*"):
            shutil.copy(found, fixture)
            for done in statuses(words, found.read_text(errors="surrogateescape")):
                assert done.returncode in (0, 1, 2) and "Sanitizer" not in done.stderr and \
                    "runtime error" not in done.stderr, (found, done.stderr)


main()
