"""Small captures for the tests of diff."""
from harness import write

HOSTILE = ["<img src=x onerror=document.title=1>", "</script><script>document.title=1</script>",
           "a|b\\|c", "`x`", "**bold** [link](x) @someone", "__init__", "&lt;"]


def counts(name, seconds, **counters):
    lines = [f"{round(seconds * 1e9)},ns,duration_time,1000,100.00,,\n"]
    lines += [f"{value},,{counter.replace('_', '-')},1000,100.00,,\n"
              for counter, value in counters.items()]
    write(name, "".join(lines))
    return name


def samples(name, stacks):
    """Each stack, outermost first, has its milliseconds. A frame is a function of /bin/app, or a
    function and its module. A key that begins with a number is of that process."""
    lines, now = [], 100.0
    for stack, ms in stacks.items():
        pid, command, *frames = stack if isinstance(stack[0], int) else (10, "app", *stack)
        frames = [(frame, "/bin/app") if isinstance(frame, str) else frame for frame in frames]
        for _ in range(ms):
            now += 0.001
            lines.append(f"{command} {pid}/{pid} [000] {now:.6f}: 1000000 cpu-clock:\n")
            lines += [f"\t401000 {function}+0x1 ({module})\n" for function, module in frames[::-1]]
            lines.append("\n")
    write(name, "".join(lines))
    return name


def hostile_pair():
    return [samples(name, {("main", function): ms for function in HOSTILE})
            for name, ms in (("a.txt", 1), ("b|<b>.txt", 3))]
