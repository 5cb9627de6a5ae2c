description: What `pmux why` notices beside the bottleneck
metrics:
  # While the holder runs, the time is On_CPU, and the tree shows nothing of those behind it.
  - name: Lock_Waiters
    expr: lock_contention_time / duration_time
    threshold: self > (0.5 if Is_Mostly_Running else 1.5)
    description: Threads that were waiting to take a lock, on average
    finding: Parallelism is poor. On average {self} threads waited for a lock, while {CPUs_Utilized}
      CPUs were busy
    where: wait/lock
    advice: Hold the lock for less of the work, split it, or give each thread its own data.
  - name: Fault_Rate
    expr: page_faults / (task_clock / 1e6)
    unit: 1/ms
    threshold: self > 30 and Kernel_Code > 20 and page_faults > 10000
    description: Page faults for each millisecond of CPU time
    finding: It took {Fault_Count} page faults, {self} in each millisecond of CPU time
    sample: [page-faults/period=509/]
    where: function
    advice: Reuse memory instead of freeing it and asking again, or use huge pages.
  - name: Brief_Run
    expr: user_time + system_time
    unit: ns
    threshold: Is_Mostly_Running and not Has_Enough_Ticks
    description: User and system time; why warns if it is too little to divide
    finding: It ran for only {self}, so how that divides between User_Code and Kernel_Code is a guess
    advice: Give it more work, so that it runs for a second or so.
