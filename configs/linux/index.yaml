description: Where time went, and what the kernel counts for any program
trees:
  - {name: thread_time, title: Thread time, partition: true}
  # Under -a, this takes the place of thread time.
  - {name: cpu_time, title: CPU time, partition: true}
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
    description: The most memory that one process had resident
  - name: IO_Read
    expr: read_bytes
    unit: bytes
    groups: [default, system, io]
    description: Data from read calls, on any kind of file
  - name: IO_Written
    expr: written_bytes
    unit: bytes
    groups: [default, system, io]
    description: Data given to write calls, on any kind of file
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
