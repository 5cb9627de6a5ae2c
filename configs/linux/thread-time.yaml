trees:
  - {name: thread_time, title: Thread time, partition: true}
metrics:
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
    threshold: 20
    range: [0, 100]
    description: Threads ran the program's own code and its libraries
    advice: Find the hot code with --by function. Where there is a PMU, the top-down tree says what
      holds it up.
  - name: Kernel
    expr: 100 * (system_time if Has_Enough_Ticks else estimate(system_time)) / Thread_Time_Total
    unit: "%"
    tree: thread_time
    threshold: 10
    range: [0, 100]
    description: Threads ran system calls, page faults and interrupts
    advice: Make fewer and larger system calls. If there are many faults, reuse memory or use huge
      pages.
  - name: Waiting_For_CPU
    expr: 100 * runqueue_time / Thread_Time_Total
    unit: "%"
    tree: thread_time
    threshold: 10
    range: [0, 100]
    description: Threads were ready to run, but had no CPU
    advice: Run fewer threads or give them more CPUs. Check the affinity mask, the cgroup's CPU
      quota and other load on the machine.
  - name: Blocked
    expr: 100 * blocked_time / Thread_Time_Total
    unit: "%"
    tree: thread_time
    threshold: 20
    range: [0, 100]
    description: Threads slept, or waited for I/O, a lock, a child or another thread
    advice: Idle workers and waiting parents count here, so check CPUs_Utilized first. If it is low,
      overlap the I/O, hold locks for less time or spread the work more evenly.
