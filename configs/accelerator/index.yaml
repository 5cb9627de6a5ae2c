description: Where the elapsed time of a run with accelerators went
trees:
  - {name: elapsed, title: Elapsed time, partition: true}
metrics:
  - name: Accelerator_Time_Total
    expr: accelerator_window_ns if has(accelerator_window_ns) else duration_time
    unit: ns
    hidden: true
    description: The time that the tree elapsed divides
  - name: Kernel_Bound
    expr: 100 * accelerator_compute_ns / Accelerator_Time_Total
    unit: "%"
    tree: elapsed
    range: [0, 100]
    description: Some accelerator was running a kernel
    where: kernel
    advice: Start with the kernel that has the largest share. --by operator says what launched it,
      and where counters were collected, its own tree says what limits it.
  - name: Computation
    expr: 100 * (accelerator_computation_ns - accelerator_overlap_ns) / Accelerator_Time_Total
    unit: "%"
    parent: Kernel_Bound
    threshold: 5
    range: [0, 100]
    description: Kernels computed, and none communicated
    advice: Start with the kernel that has the largest share. Its own tree says what limits it.
  - name: Overlapped_Communication
    expr: 100 * accelerator_overlap_ns / Accelerator_Time_Total
    unit: "%"
    parent: Kernel_Bound
    threshold: 5
    range: [0, 100]
    description: Kernels computed while others communicated
    advice: This communication is hidden. Only faster computation shortens this time.
  - name: Exposed_Communication
    expr: 100 * (accelerator_communication_ns - accelerator_overlap_ns) / Accelerator_Time_Total
    unit: "%"
    parent: Kernel_Bound
    threshold: 5
    range: [0, 100]
    description: Kernels communicated or waited for other ranks, and none computed
    advice: If the others wait for one rank, give it less work. Otherwise start collectives
      earlier, so that they overlap with computation, or send fewer bytes.
  - name: Copy_Bound
    expr: 100 * accelerator_copy_ns / Accelerator_Time_Total
    unit: "%"
    tree: elapsed
    range: [0, 100]
    description: Memory was being copied or filled, and no kernel ran
    advice: Keep data on the device between kernels. Copy the rest in large pieces, from pinned
      memory, on a queue of its own.
  - name: Host_Bound
    expr: 100 * accelerator_idle_ns / Accelerator_Time_Total
    unit: "%"
    tree: elapsed
    range: [0, 100]
    description: Every accelerator was idle, while the host worked or waited
    advice: If kernels are many and short, fuse them and wait for them less often.
    where: operator
  - name: Host_Work
    expr: 100 * idle_host_work_ns / Accelerator_Time_Total
    unit: "%"
    parent: Host_Bound
    threshold: 5
    range: [0, 100]
    description: The host had launched nothing, and was busy or blocked elsewhere
    advice: Prepare the next step while this one runs, as with a loader that prefetches. Move that
      work to the accelerator, or give it larger batches.
  - name: Launch_Overhead
    expr: 100 * idle_launch_ns / Accelerator_Time_Total
    unit: "%"
    parent: Host_Bound
    threshold: 5
    range: [0, 100]
    description: Launching was too slow for such short kernels
    advice: Launch fewer and larger kernels. Fuse them, use larger batches, or replay them as a
      graph.
  - name: Host_Synchronization
    expr: 100 * idle_sync_ns / Accelerator_Time_Total
    unit: "%"
    parent: Host_Bound
    threshold: 5
    range: [0, 100]
    description: The host was in a synchronizing call, which let the queue run empty
    advice: Wait and read results back less often. Copy asynchronously, from and to pinned memory,
      and launch the next work before waiting.
  - name: Memory_Allocation
    expr: 100 * idle_allocation_ns / Accelerator_Time_Total
    unit: "%"
    parent: Host_Bound
    threshold: 5
    range: [0, 100]
    description: Memory was being allocated, pinned or freed
    advice: Allocate once and reuse the buffers, or use a pool. The first such call also starts
      the driver, which --window can leave out.
  - name: Stalled_Launch
    expr: 100 * idle_stall_ns / Accelerator_Time_Total
    unit: "%"
    parent: Host_Bound
    threshold: 5
    range: [0, 100]
    description: Work had been launched, but did not start for over a millisecond
    advice: A kernel is compiled or loaded at its first launch, which --window can leave out.
      Otherwise it waited for an event, another process, or work that was not traced.
  - name: Mean_Dispatch_Time
    expr: dispatch_ns / dispatches
    unit: ns
    groups: [accelerator, default]
    description: How long a kernel ran, on average
  - name: CPU_Time_Per_Dispatch
    expr: none if has(accelerator_window_ns) and (has(user_time) or has(task_clock)) else
      (user_time + system_time if has(user_time) else task_clock) / dispatches
    unit: ns
    groups: [accelerator, default]
    description: The host's CPU time, divided by the number of kernels launched
  - name: Copied_Bytes
    expr: copy_bytes
    unit: bytes
    groups: [accelerator, default]
    description: Bytes moved by all copies and fills
  - name: Peak_GPU_Memory
    expr: accelerator_memory_peak
    unit: bytes
    groups: [accelerator, default]
    description: The most memory that one process had allocated on one accelerator
  - name: Communication_Overlap
    expr: 100 * accelerator_overlap_ns / accelerator_communication_ns
    unit: "%"
    groups: [accelerator, default]
    description: The part of communication that was hidden behind computation
  - name: Kernel_Concurrency
    expr: dispatch_ns / accelerator_compute_ns
    groups: [accelerator]
    description: Kernels running at once, on average, while any ran
