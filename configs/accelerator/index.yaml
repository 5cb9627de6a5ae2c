description: Where the elapsed time of a run with accelerators went
trees:
  - {name: elapsed, title: Elapsed time, partition: true}
metrics:
  - name: Kernel_Bound
    expr: 100 * accelerator_compute_ns / duration_time
    unit: "%"
    tree: elapsed
    range: [0, 100]
    description: Some accelerator was running a kernel
    where: kernel
    advice: Start with the kernel that has the largest share. Its own tree says what limits it.
  - name: Copy_Bound
    expr: 100 * accelerator_copy_ns / duration_time
    unit: "%"
    tree: elapsed
    range: [0, 100]
    description: Memory was being copied or filled, and no kernel ran
    advice: Keep data on the device between kernels. Copy the rest in large pieces, from pinned
      memory, on a queue of its own.
  - name: Host_Bound
    expr: 100 * accelerator_idle_ns / duration_time
    unit: "%"
    tree: elapsed
    range: [0, 100]
    description: Every accelerator was idle, while the host worked or waited
    advice: If kernels are many and short, fuse them and wait for them less often.
  - name: Mean_Dispatch_Time
    expr: dispatch_ns / dispatches
    unit: ns
    groups: [accelerator, default]
    description: How long a kernel ran, on average
  - name: CPU_Time_Per_Dispatch
    expr: (user_time + system_time if has(user_time) else task_clock) / dispatches
    unit: ns
    groups: [accelerator, default]
    description: The host's CPU time, divided by the number of kernels launched
  - name: Copied_Bytes
    expr: copy_bytes
    unit: bytes
    groups: [accelerator, default]
    description: Bytes moved by all copies and fills
  - name: Kernel_Concurrency
    expr: dispatch_ns / accelerator_compute_ns
    groups: [accelerator]
    description: Kernels running at once, on average, while any ran
