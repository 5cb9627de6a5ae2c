"""Who waited, and for what, in C++, Python and Go, whose libraries lie between a program and its
waits."""
import json
import os
import re
import threading
from pathlib import Path

from causes import take_precedence
from harness import (SOURCE, Skip, assert_in, assert_near, main, need_program, pmux, run, stat,
                     test, write)

CXX = """
#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <pthread.h>
#include <string>
#include <thread>
#include <vector>
using namespace std::chrono_literals;
#define APART __attribute__((noinline))
std::mutex mutex;
std::condition_variable condition;
pthread_mutex_t plain_mutex = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t plain_condition = PTHREAD_COND_INITIALIZER;
bool done;

APART void await_answer()
{
    std::unique_lock<std::mutex> lock(mutex);
    condition.wait_for(lock, 300ms, [] { return done; });
}

APART void mutex_queue_pop(pthread_mutex_t *held)
{
    pthread_mutex_lock(held);
    while (!done)
        pthread_cond_wait(&plain_condition, held);
    pthread_mutex_unlock(held);
}

APART int rank_rows()
{
    std::vector<unsigned> rows(2000000);
    for (size_t i = 1; i < rows.size(); i++)
        rows[i] = rows[i - 1] * 1664525 + 1013904223;
    std::sort(rows.begin(), rows.end());
    return rows[0];
}

template <int milliseconds> APART void nap()
{
    std::this_thread::sleep_for(milliseconds * 1ms);
}

int main(int, char **argv)
{
    if (argv[1] == std::string("naps")) {
        for (int i = 0; i < 150; i++)
            nap<3>(), nap<1>();
        return 0;
    }
    if (argv[1] == std::string("sort"))
        return rank_rows();
    if (argv[1] == std::string("timed"))
        return await_answer(), 0;
    std::thread worker([] { mutex_queue_pop(&plain_mutex); });
    for (int i = 0; i < 10; i++) {
        std::this_thread::sleep_for(30ms);
        pthread_cond_signal(&plain_condition);
    }
    pthread_mutex_lock(&plain_mutex);
    done = true;
    pthread_cond_signal(&plain_condition);
    pthread_mutex_unlock(&plain_mutex);
    worker.join();
}
"""

PYTHON = """
import os, socket, sys, threading, time
def compute():
    while time.thread_time() < 0.15:
        sum(range(1000))
def nap():
    time.sleep(0.3)
def contend():
    for _ in range(4):
        threading.Thread(target=compute).start()
def ask_child():
    near, far = socket.socketpair()
    if os.fork():
        while near.send(b"?") and near.recv(1) == b"!":
            sum(range(200000))
    else:
        for answer in (b"!", b"!", b"!", b"."):
            far.recv(1)
            os.system("sleep 0.2")
            far.send(answer)
globals()[sys.argv[1]]()
"""

GO = """package main
import "os"
//go:noinline
func ask() { os.Stdin.Read(make([]byte, 1)) }
func main() { ask() }
"""


def build_cxx():
    need_program("g++")
    run("g++", "-O2", "-g", "-pthread", write("waits.cc", CXX), "-o", "waits")


def said(*words):
    take_precedence()
    pmux("why", "-o", "why.json", "--", *words)
    findings = json.loads(Path("why.json").read_text())["findings"]
    return " ".join(finding["text"] for finding in findings)


def waits(*words, **options):
    return " ".join(pmux("stat", "--by", "wait", "--unfold", *words, **options).stderr.split())


@test
def inlined_templates_and_conditions_are_not_the_programs_own():
    build_cxx()
    assert re.search(r"await_answer\(\) sleep .* waits.cc:20 in main", waits("./waits", "timed"))
    report = stat("--by", "wait", "./waits", "queue")
    assert any(row["id"].startswith("mutex_queue_pop") for row in report.all("calls", "wait"))
    assert not report.all("lock_contention_time")


@test
def a_template_has_a_short_name_and_the_line_of_its_call():
    build_cxx()
    text = said("./waits", "sort")
    assert re.search(r"in std::__introsort_loop<> .* from rank_rows at waits.cc:36", text), text


@test
def threads_behind_pythons_gil_are_poor_parallelism():
    need_program("/usr/bin/python3")
    assert_in("Parallelism is poor", said("/usr/bin/python3", "-c", PYTHON, "contend"))


@test
def the_callers_in_python_are_its_own_functions():
    python = run(SOURCE / "scripts/conda-prefix", "python").stdout.strip() + "/bin/python3"
    assert_in("in py::nap:", waits(python, "-X", "perf", "-c", PYTHON, "nap"))
    assert_in("called from py::compute:", said(python, "-X", "perf", "-c", PYTHON, "compute"))


@test
def a_go_program_waits_in_its_own_function():
    need_program("go")
    run("go", "build", "-o", "ask", write("ask.go", GO))
    assert_in("main.ask pipe", waits("sh", "-c", "sleep 0.5 | ./ask"))


@test
def a_socket_pair_within_the_command_is_not_the_cause():
    need_program("/usr/bin/python3")
    take_precedence()
    report = stat("--", "/usr/bin/python3", "-c", PYTHON, "ask_child")
    assert report.value("Sleep_Wait") > 4 * report.value("Socket_Wait")


@test
def short_naps_are_told_apart_by_their_length_and_are_estimates():
    build_cxx()
    take_precedence()
    report = stat("--by", "wait", "./waits", "naps")
    if report.value("CPU_Starved") > 10:
        raise Skip("the machine is too busy")
    rows = report.all("calls", "wait")
    naps = [row for row in rows if "nap<" in row["id"]]
    assert len(naps) == 2, rows
    for row in naps:
        assert row["status"] == "estimated" or row["value"] == "150", row
        assert_near(float(row["value"]), 150, 0.4)


@test
def a_blocked_open_names_its_file():
    os.mkfifo("letters")
    assert re.search(r"pipe .* letters", waits("timeout", "0.5", "cat", "letters", status=124)
                     .partition("Waits")[2])


@test
def the_threads_of_a_running_process_have_names():
    is_named, is_over = threading.Event(), threading.Event()

    def serve():
        Path(f"/proc/self/task/{threading.get_native_id()}/comm").write_text("night-porter")
        is_named.set()
        is_over.wait()

    threading.Thread(target=serve, daemon=True).start()
    is_named.wait()
    assert_in("night-porter", pmux("stat", "--by", "thread", "-p", os.getpid(), "true").stderr)
    is_over.set()


@test
def top_keeps_the_busiest_threads():
    need_program("/usr/bin/python3")
    text = pmux("stat", "--by", "thread", "--top", 1, "sh", "-c", '"$@"; exit', "sh",
                "/usr/bin/python3", "-c", PYTHON, "compute").stderr
    assert re.search(r"Threads\n.*\n +\d+ +python3 ", text), text


@test
def pprof_opens_on_the_waits_of_a_program_that_waits():
    need_program("go")
    pmux("why", "-o", "why.pprof", "sh", "-c", "seq 3000000 >/dev/null; sleep 1")
    assert_in("Type: wait", run("go", "tool", "pprof", "-top", "why.pprof").stdout)


@test
def a_brief_run_is_called_so():
    brief = said("true")
    assert ("is a guess" in brief) or "_Code took" not in brief or "No single" in brief, brief
    assert "is a guess" not in said("sleep", "0.2")


main()
