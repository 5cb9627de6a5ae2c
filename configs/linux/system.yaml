metrics:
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
