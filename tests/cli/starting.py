"""The short cuts of start-up change nothing that a user sees."""
import os
import shutil

from harness import BUILD, assert_in, main, pmux, test, write


def script(name, text, mode=0o755):
    path = write(name, text)
    path.chmod(mode)
    return path


def ran(*folders, status=0):
    path = ":".join([*map(str, folders), os.environ["PATH"]])
    return pmux("stat", "-e", "page-faults", "--", "found_here", env={"PATH": path}, status=status)


@test
def the_command_is_found_as_a_shell_finds_it():
    first = script("first/found_here", "#!/bin/sh\necho first").parent
    second = script("second/found_here", "#!/bin/sh\necho second").parent
    closed = script("closed/found_here", "#!/bin/sh\necho closed", 0o644).parent
    bare = script("bare/found_here", "echo bare").parent
    folder = write("folder/found_here/file", "").parents[1]
    script("found_here", "#!/bin/sh\necho here")
    for folders, expected in (((first, second), "first"), (("/no/such", second, first), "second"),
                              ((closed, folder, second), "second"), ((bare, first), "bare"),
                              (("second", first), "second"), (("/no/such", "", first), "here")):
        assert ran(*folders).stdout == expected + "\n", folders
    assert_in("Permission denied", ran(closed, status=126).stderr)
    assert_in("No such file", ran(status=127).stderr)


@test
def a_users_text_writer_wins_over_the_linked_one():
    shutil.copy(BUILD / "lib/pmux/writers/csv.so", write("plugins/text.so", ""))
    done = pmux("stat", "-e", "page-faults", "true", env={"PMUX_PLUGIN_PATH": "plugins"})
    assert done.stderr.startswith("scope,id,")


main()
