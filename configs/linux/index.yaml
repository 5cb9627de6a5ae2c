description: Where time went, and what the kernel counts for any program
trees:
  - {name: wall_time, title: Wall time, partition: true, explains: Host_Bound}
  - {name: thread_time, title: Thread time, partition: true}
  # Under -a, this takes the place of the other two.
  - {name: cpu_time, title: CPU time, partition: true}
include: [rules.yaml]
metrics:
  - name: Wall_Time_Total
    expr: none if has(idle_time) else on_cpu_time + starved_time + off_cpu_time
    unit: ns
    hidden: true
    description: The elapsed time that the tree wall_time divides
  - name: On_CPU
    expr: 100 * (on_cpu_time / Wall_Time_Total)
    unit: "%"
    tree: wall_time
    threshold: 10
    partition: true
    range: [0, 100]
    description: At least one thread was running
    where: function
    advice: Do less work in the hottest function, call it less often, or spread it over more CPUs.
  - name: User_Code
    expr: On_CPU - Kernel_Code
    unit: "%"
    parent: On_CPU
    threshold: 5
    range: [0, 100]
    description: The program's own code and its libraries were running
    advice: Do less work in the hottest function, or call it less often. Check that it is built with
      optimization. Where there is a PMU, the top-down tree says what holds it up.
  - name: Kernel_Code
    expr: On_CPU * ratio(system_time if Has_Enough_Ticks else estimate(system_time),
      user_time + system_time)
    unit: "%"
    parent: On_CPU
    threshold: 5
    range: [0, 100]
    description: The kernel was running its system calls, page faults and interrupts
    where: caller
    advice: Make fewer and larger system calls. If there are many faults, reuse memory or use huge
      pages.
  - name: CPU_Starved
    expr: 100 * (starved_time / Wall_Time_Total)
    unit: "%"
    tree: wall_time
    threshold: 10
    partition: true
    range: [0, 100]
    description: A thread was ready to run, but none had a CPU
    where: function
    advice: Check the cgroup's CPU quota, the affinity mask and other load on the machine.
  - name: CPU_Quota
    expr: 100 * (throttled_time / Wall_Time_Total)
    unit: "%"
    parent: CPU_Starved
    threshold: 5
    range: [0, 100]
    description: The program's cgroup had used up its CPU quota
    advice: Raise the limit (cpu.max, docker --cpus, or the pod's CPU limit), or run no more threads
      than it allows.
  - name: Other_Load
    expr: 100 * (max(0, starved_time - throttled_time - crowded_time) / Wall_Time_Total)
    unit: "%"
    parent: CPU_Starved
    threshold: 5
    range: [0, 100]
    description: Other programs had the CPUs that it may use
    advice: See what else runs, with top. Give the program other CPUs or a higher priority.
  - name: Excess_Threads
    expr: 100 * (crowded_time / Wall_Time_Total)
    unit: "%"
    parent: CPU_Starved
    threshold: 5
    range: [0, 100]
    description: More of its threads were ready than it has CPUs to use
    advice: Run no more threads than it has CPUs, or widen its affinity mask.
  - name: Off_CPU
    expr: 100 * (off_cpu_time / Wall_Time_Total)
    unit: "%"
    tree: wall_time
    threshold: 10
    partition: true
    range: [0, 100]
    description: Every thread was blocked
    where: wait
    advice: Wait less often, or do other work meanwhile.
  - name: Sleep_Wait
    expr: 100 * (sleep_wait_time / Wall_Time_Total)
    unit: "%"
    parent: Off_CPU
    threshold: 5
    range: [0, 100]
    description: It slept, or waited for a timer to run out
    where: wait/sleep
    advice: Sleep less, or wait for the event itself instead of polling for it.
  - name: Disk_Wait
    expr: 100 * (disk_wait_time / Wall_Time_Total)
    unit: "%"
    parent: Off_CPU
    threshold: 5
    range: [0, 100]
    description: It waited for a file to be read, written or synced, or for a page to be brought in
    where: wait/disk
    advice: Sync less often, transfer larger blocks, or keep several requests in flight.
  - name: Socket_Wait
    expr: 100 * (socket_wait_time / Wall_Time_Total)
    unit: "%"
    parent: Off_CPU
    threshold: 5
    range: [0, 100]
    description: It waited for the other end of a socket
    where: wait/socket
    advice: Look at the peer. Batch requests, or send several at once.
  - name: Pipe_Wait
    expr: 100 * (pipe_wait_time / Wall_Time_Total)
    unit: "%"
    parent: Off_CPU
    threshold: 5
    range: [0, 100]
    description: It waited for the other end of a pipe or message queue
    where: wait/pipe
    advice: Measure the program at the other end, or the whole pipeline under sh -c.
  - name: Lock_Wait
    expr: 100 * (lock_wait_time / Wall_Time_Total)
    unit: "%"
    parent: Off_CPU
    threshold: 5
    range: [0, 100]
    description: It waited for a lock while none of its threads ran
    where: wait/lock
    advice: Find who holds the lock, and for how long. lslocks lists the locks on files.
  - name: Accelerator_Wait
    expr: 100 * (accelerator_wait_time / Wall_Time_Total)
    unit: "%"
    parent: Off_CPU
    threshold: 5
    range: [0, 100]
    description: It waited for an accelerator's driver
    where: wait/accelerator
    advice: Measure with the accelerator's backend, and overlap the host's work with the device's.
  - name: Other_Wait
    expr: 100 * (other_wait_time / Wall_Time_Total)
    unit: "%"
    parent: Off_CPU
    threshold: 5
    range: [0, 100]
    description: It waited for something else, such as a terminal, a signal, a process that was
      not measured or, in a region, a child
    advice: See what it waits for, and measure that too. Where a warning says that the kernel hid
      it, run as the process's owner or as root.

  # Idle threads can outvote the busy one in thread_time, so its nodes are over their thresholds
  # only where elapsed time bears them out.
  - name: Is_Mostly_Running
    expr: on_cpu_time >= max(starved_time, off_cpu_time) if has(on_cpu_time)
      else user_time + system_time >= duration_time / 2
    hidden: true
    description: 1 if most of the elapsed time was on a CPU
  - name: Is_Mostly_Blocked
    expr: off_cpu_time > max(on_cpu_time, starved_time) if has(on_cpu_time)
      else user_time + system_time + runqueue_time < duration_time / 2
    hidden: true
    description: 1 if every thread was blocked for most of the elapsed time
  - name: Thread_Time_Total
    expr: none if has(idle_time) else user_time + system_time + runqueue_time + blocked_time
    unit: ns
    hidden: true
    description: The lives of all threads, added up
  # The kernel learns the mode at its timer ticks, and fewer than ten are a poor sample.
  - name: Has_Enough_Ticks
    expr: user_time + system_time >= 4e7 or user_time + system_time == 0
    hidden: true
    description: 1 if there was enough CPU time to divide it between user mode and the kernel
  - name: User
    expr: 100 * (user_time if Has_Enough_Ticks else estimate(user_time)) / Thread_Time_Total
    unit: "%"
    tree: thread_time
    threshold: self >= Kernel and Is_Mostly_Running
    range: [0, 100]
    description: Threads ran the program's own code and its libraries
    advice: Find the hot code with --by function. Where there is a PMU, the top-down tree says what
      holds it up.
  - name: Kernel
    expr: 100 * (system_time if Has_Enough_Ticks else estimate(system_time)) / Thread_Time_Total
    unit: "%"
    tree: thread_time
    threshold: self > min(10, User) and Is_Mostly_Running
    range: [0, 100]
    description: Threads ran system calls, page faults and interrupts
    advice: Make fewer and larger system calls. If there are many faults, reuse memory or use huge
      pages.
  - name: Waiting_For_CPU
    expr: 100 * runqueue_time / Thread_Time_Total
    unit: "%"
    tree: thread_time
    threshold: self > 10 and not Is_Mostly_Running and not Is_Mostly_Blocked
    range: [0, 100]
    description: Threads were ready to run, but had no CPU
    advice: Run fewer threads or give them more CPUs. Check the affinity mask, the cgroup's CPU
      quota and other load on the machine.
  - name: Blocked
    expr: 100 * blocked_time / Thread_Time_Total
    unit: "%"
    tree: thread_time
    threshold: self > 20 and Is_Mostly_Blocked
    range: [0, 100]
    description: Threads slept, or waited for I/O, a lock, a child or another thread
    advice: The tree wall_time says what for, and --by wait says where.

  # The kernel gives these times in steps of 10 ms.
  - name: CPU_Time_Total
    expr: none if not has(idle_time)
      else user_time + system_time + (idle_time if duration_time >= 5e8 else estimate(idle_time))
    unit: ns
    hidden: true
    description: The elapsed time of all CPUs, added up
  - name: CPU_User
    expr: 100 * user_time / CPU_Time_Total
    unit: "%"
    tree: cpu_time
    threshold: 20
    range: [0, 100]
    description: CPUs ran programs and their libraries
    advice: Find the hot code with --by function.
  - name: CPU_Kernel
    expr: 100 * system_time / CPU_Time_Total
    unit: "%"
    tree: cpu_time
    threshold: 10
    range: [0, 100]
    description: CPUs ran system calls, page faults and interrupts
    advice: Find the busy parts of the kernel with --by function.
  - name: CPU_Idle
    expr: 100 * idle_time / CPU_Time_Total
    unit: "%"
    tree: cpu_time
    threshold: 50
    range: [0, 100]
    description: CPUs had nothing to run
    advice: Use --by cpu to see whether a few CPUs do all the work.

  # On a whole CPU, task-clock runs while it is idle too, and the CPU's accounts move in steps.
  - name: CPUs_Utilized
    expr: (task_clock if not has(idle_time)
      else task_clock * (user_time + system_time) / CPU_Time_Total if has(task_clock)
      else estimate(user_time + system_time)) / duration_time
    groups: [default, system]
    description: CPUs kept busy, on average
  - name: Threads_Ready
    expr: (user_time + system_time + runqueue_time) / duration_time
    groups: [system]
    description: Threads that ran or were ready to, on average. Far above CPUs_Utilized, there are
      more than the CPUs can serve
  - name: Kernel_Share
    expr: 100 * (system_time if Has_Enough_Ticks else estimate(system_time)) / (user_time + system_time)
    unit: "%"
    range: [0, 100]
    groups: [system]
    description: Share of CPU time spent in the kernel
  - name: Fault_Count
    expr: page_faults
    type: uint64
    groups: [default, system]
    description: Page faults
  - name: Switch_Count
    expr: context_switches
    type: uint64
    groups: [default, system]
    description: Times that a thread left a CPU
  - name: Peak_Memory
    expr: peak_rss
    unit: bytes
    groups: [default, system]
    description: The most resident in the largest process
  - name: IO_Read
    expr: read_bytes
    unit: bytes
    groups: [default, system, io]
    description: By read calls on any file; not recv or mappings
  - name: IO_Written
    expr: written_bytes
    unit: bytes
    groups: [default, system, io]
    description: By write calls on any file; not send or mappings
  - name: Storage_Read
    expr: storage_read_bytes
    unit: bytes
    groups: [default, system, io]
    description: Data fetched from storage
  - name: Storage_Written
    expr: storage_written_bytes
    unit: bytes
    groups: [default, system, io]
    description: Data bound for storage
  - name: Package_Power
    expr: "`power/energy-pkg/` / (duration_time / 1e9)"
    unit: W
    groups: [power]
    description: Mean power of the CPU packages, whatever ran on them
