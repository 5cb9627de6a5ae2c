# Under -a, this takes the place of thread time.
trees:
  - {name: cpu_time, title: CPU time, partition: true}
metrics:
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
