"""The causes of tests/backends/linux/planted.c, with what each needs outside the command."""

import contextlib
import fcntl
import os
import shlex
import socket
import subprocess
import tempfile
import threading
import time
from collections import namedtuple

from harness import BUILD, SOURCE, Skip, need_program, run

Cause = namedtuple("Cause", "node function reason")
CAUSES = {
    "user": Cause("User_Code", "compute", None),
    "calls": Cause("Kernel_Code", "call_kernel", None),
    "faults": Cause("Kernel_Code", "fault_pages", None),
    "starved": Cause("Other_Load", "starve", None),
    "sleep": Cause("Sleep_Wait", "take_naps", "sleep"),
    "disk": Cause("Disk_Wait", "sync_file", "disk"),
    "socket": Cause("Socket_Wait", "ask_server", "socket"),
    "pipe": Cause("Pipe_Wait", "read_pipe", "pipe"),
    "lock": Cause("Lock_Wait", "lock_file", "lock"),
}
SETTINGS = ("alone", "crowded", "sh", "timeout")
ROUND = 0.05


def users():
    """The words to put before pmux: none, and for root also those that drop its privileges. The
    current folder is opened to that user."""
    if os.geteuid():
        return [[]]
    need_program("setpriv")
    os.chmod(".", 0o777)
    nobody = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
    is_open = run(*nobody, "test", "-r", SOURCE / "configs/backends.yaml", "-a", "-x",
                  BUILD / "bin/pmux", status=None).returncode == 0
    return [[], nobody if is_open else ["setpriv", "--bounding-set=-all", "--inh-caps=-all"]]


def take_precedence():
    """Where it is allowed, so that other load does not become the cause."""
    with contextlib.suppress(PermissionError):
        os.setpriority(os.PRIO_PROCESS, 0, -19)


def _in_background(function):
    threading.Thread(target=function, daemon=True).start()


def slow_server(stack, answer=b"\0", delay=ROUND):
    """The port of a server on the loopback address, which answers each request of one client."""
    listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))

    def serve():
        with contextlib.suppress(OSError), listener.accept()[0] as client:
            while client.recv(1 << 16):
                time.sleep(delay)
                client.sendall(answer)

    _in_background(serve)
    return listener.getsockname()[1]


def _on_request(stack, act):
    """The command's streams. `act` gets its input's other end for each byte of its output."""
    requests, output = os.pipe()
    given, answers = os.pipe()

    def serve():
        while os.read(requests, 1):
            act(answers)
        os.close(requests)
        os.close(answers)

    _in_background(serve)
    stack.callback(os.close, output)
    stack.callback(os.close, given)
    return {"stdin": given, "stdout": output}


def _file_on_disk(stack):
    for parent in (".", "/var/tmp"):
        if run("stat", "-fc", "%T", parent).stdout.strip() not in ("tmpfs", "ramfs"):
            folder = stack.enter_context(tempfile.TemporaryDirectory(dir=parent))
            os.chmod(folder, 0o777)
            return os.path.abspath(f"{folder}/synced")
    raise Skip("needs a file system on a disk")


def _outside(stack, cause, ms):
    """The words before the program, its last ones, and its streams."""
    if cause == "starved":
        pin = ["taskset", "-c", str(max(os.sched_getaffinity(0)))]
        rival = stack.enter_context(subprocess.Popen([*pin, "planted", "starved", "60000"]))
        stack.callback(rival.kill)
        return [*pin, "nice", "-n", "8"], [], {}
    if cause == "disk":
        return [], [_file_on_disk(stack)], {}
    if cause == "socket":
        return [], [str(slow_server(stack))], {}
    if cause == "pipe":
        return [], [], _on_request(stack, lambda end: (time.sleep(ROUND), os.write(end, b"\0")))
    if cause == "lock":
        held = os.open("held", os.O_RDONLY | os.O_CREAT, 0o644)
        stack.callback(os.close, held)
        fcntl.flock(held, fcntl.LOCK_EX)

        def release(_):
            time.sleep(ms / 1000)
            fcntl.flock(held, fcntl.LOCK_UN)

        return [], ["held"], _on_request(stack, release)
    return [], [], {}


def run_planted(words, cause, setting="alone", ms=400):
    """Runs WORDS -- PROGRAM, which must succeed, and gives what it wrote to standard error."""
    with contextlib.ExitStack() as stack:
        before, last, streams = _outside(stack, cause, ms)
        command = ["planted", *["crowded"] * (setting == "crowded"), cause, str(ms), *last]
        if setting == "sh":
            command = ["sh", "-c", f"{shlex.join(command)}; exit"]
        if setting == "timeout":
            command = ["timeout", "60", *command]
        done = subprocess.run([*words, "--", *before, *command], stderr=subprocess.PIPE,
                              text=True, timeout=120, check=False, **streams)
    assert done.returncode == 0, f"{cause}, {setting}: {done.stderr}"
    return done.stderr
