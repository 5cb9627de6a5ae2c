# The tree of the cores that count no slots. Their files say how each counts its stalls.
trees:
  - {name: topdown, title: "Stall cycles (share of cycles, not of slots)"}
metrics:
  - name: Frontend_Bound
    expr: 100 * frontend_stall_cycles / cycles
    unit: '%'
    description: Cycles in which no instruction had been fetched and decoded
    tree: topdown
    threshold: 15
    range: [0, 100]
    sample: [de_dis_uop_queue_empty_di0, ic_fetch_stall.ic_stall_dq_empty]
    advice: Check -m branch first, since the refill after a misprediction counts here. Then make the
      hot code smaller and keep it together.
  - name: Backend_Bound
    expr: 100 * backend_stall_cycles / cycles
    unit: '%'
    description: Cycles spent waiting for data or for an execution unit
    tree: topdown
    threshold: 20
    range: [0, 100]
    sample: [cycles]
    advice: Check the data with -m cache,tlb. If it seldom misses, shorten chains of dependent
      operations.
