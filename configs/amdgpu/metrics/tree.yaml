# A kernel is bound by its busiest unit, or else by waiting. Each family of GPU adds the units.
trees:
  - {name: kernel, title: Kernel limits (share of each unit's peak)}
metrics:
  - name: Compute_Bound
    guid: 0a7d8287-629e-64c4-7f7a-367c1052d43d
    expr: max(VALU_Utilization, SALU_Utilization, Matrix_Utilization if counts_matrix else 0)
    unit: '%'
    description: How close the busiest arithmetic unit came to its peak
    tree: kernel
    threshold: 40
    range: [0, null]
    usage: percentage
    advice: Do less arithmetic, or do it in a narrower type or on the matrix units.
  - name: Memory_Bound
    guid: f4190291-6e20-f14e-e5e7-c6c2e447ec77
    expr: max(Memory_Utilization, L1_Utilization, LDS_Utilization,
      L2_Utilization if counts_l2_load else 0)
    unit: '%'
    description: How close the busiest level of memory came to its peak
    tree: kernel
    threshold: 40
    range: [0, null]
    usage: percentage
    advice: Move fewer bytes. Fuse kernels, reuse data from registers or the LDS, and let
      neighbouring lanes touch neighbouring addresses.
  - name: Latency_Bound
    guid: 89f54304-dac7-aca8-0876-c7a76509c91e
    expr: max(0, 100 - max(Compute_Bound, Memory_Bound))
    unit: '%'
    description: How far even the busiest unit stayed from its peak
    tree: kernel
    threshold: 40
    usage: percentage
    advice: Give the GPU more to overlap, through more waves or more independent loads in each.
  - name: Memory_Utilization
    guid: 1c7978e3-ae6a-01c8-bb0b-d7eadeecc626
    expr: 100 * Memory_Bandwidth / Peak_Bandwidth
    unit: '%'
    description: Traffic below L2 as a share of the peak of memory. The Infinity Cache can take it
      over 100
    parent: Memory_Bound
    groups: [memory]
    threshold: 40
    usage: percentage
    advice: Raise the arithmetic intensity by tiling or fusing, or store the data in narrower types.
  - name: Empty_Wave_Slots
    guid: 91131fcd-94b1-b4c0-6a5c-c7e275df3283
    expr: 100 - Occupancy
    unit: '%'
    description: Share of the wave slots that held no wave
    parent: Latency_Bound
    groups: [occupancy]
    threshold: 60
    usage: percentage
    advice: Launch a larger grid, or let more waves fit by using fewer registers and less LDS.
      -e Grid_Size,Arch_VGPR,LDS_Per_Workgroup shows which is short.
  - name: Memory_Wait
    guid: 9ef254c2-a578-8266-b788-28e4e2c391ce
    expr: 100 * SQ_WAIT_ANY / SQ_WAVE_CYCLES
    unit: '%'
    description: Share of a wave's life spent waiting for memory or at a barrier
    parent: Latency_Bound
    groups: [waves]
    threshold: 40
    range: [0, 105]
    usage: percentage
    advice: Issue loads well before their use, load wider vectors, and remove barriers.
  - name: Issue_Wait
    guid: 0d8e50e9-fce0-813a-ee6e-3a0a20ee9e33
    expr: 100 * SQ_WAIT_INST_ANY / SQ_WAVE_CYCLES
    unit: '%'
    description: Share of a wave's life spent ready, while its unit was taken
    parent: Latency_Bound
    groups: [waves]
    threshold: 40
    range: [0, 105]
    usage: percentage
    advice: Mix the kinds of instruction, so that waves do not queue for the same unit.
