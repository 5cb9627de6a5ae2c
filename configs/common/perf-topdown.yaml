# The top-down tree of a capture of perf stat whose CPU is not known. It comes from Intel's events
# for slots where they were counted, and else from the figures that perf printed.
trees:
  - {name: topdown, title: Top-down (as perf computes it), partition: true}
constants:
  places: '`places with figures by perf` if has(`places with figures by perf`) else 1'
  # With the events that correct the shares, perf's figures are the better ones.
  has_slots: has(`topdown-retiring`) and has(`topdown-bad-spec`) and has(`topdown-fe-bound`) and
    has(`topdown-be-bound`) and not (has(INT_MISC.UOP_DROPPING) and has(`Retiring by perf`))
  percent_of_slots: (`topdown-retiring` + `topdown-bad-spec` + `topdown-fe-bound` +
    `topdown-be-bound`) / 100
metrics:
  - name: Frontend_Bound
    expr: (`topdown-fe-bound` / percent_of_slots
      if has_slots else `Frontend_Bound by perf` / places)
    tree: topdown
    threshold: 15
    range: [0, 100]
    description: Slots left empty because no instruction had been fetched and decoded
  - name: Fetch_Latency
    expr: (`topdown-fetch-lat` / percent_of_slots
      if has_slots and has(`topdown-fetch-lat`) else `Fetch_Latency by perf` / places)
    parent: Frontend_Bound
    threshold: 10
    range: [0, 100]
    description: Slots of cycles in which fetch delivered nothing
  - name: Fetch_Bandwidth
    expr: (max(0, `topdown-fe-bound` - `topdown-fetch-lat`) / percent_of_slots
      if has_slots and has(`topdown-fetch-lat`) else `Fetch_Bandwidth by perf` / places)
    parent: Frontend_Bound
    threshold: 20
    range: [0, 100]
    description: Slots of cycles in which fetch delivered too little
  - name: Bad_Speculation
    expr: (`topdown-bad-spec` / percent_of_slots
      if has_slots else `Bad_Speculation by perf` / places)
    tree: topdown
    threshold: 15
    range: [0, 100]
    description: Slots spent on work that was thrown away
  - name: Branch_Mispredicts
    expr: (`topdown-br-mispredict` / percent_of_slots
      if has_slots and has(`topdown-br-mispredict`) else `Branch_Mispredicts by perf` / places)
    parent: Bad_Speculation
    threshold: 10
    range: [0, 100]
    description: Slots lost to mispredicted branches
  - name: Machine_Clears
    expr: (max(0, `topdown-bad-spec` - `topdown-br-mispredict`) / percent_of_slots
      if has_slots and has(`topdown-br-mispredict`) else `Machine_Clears by perf` / places)
    parent: Bad_Speculation
    threshold: 10
    range: [0, 100]
    description: Slots lost to other flushes of the pipeline
  - name: Backend_Bound
    expr: (`topdown-be-bound` / percent_of_slots
      if has_slots else `Backend_Bound by perf` / places)
    tree: topdown
    threshold: 20
    range: [0, 100]
    description: Slots left empty because the back end could take no more
  - name: Memory_Bound
    expr: (`topdown-mem-bound` / percent_of_slots
      if has_slots and has(`topdown-mem-bound`) else `Memory_Bound by perf` / places)
    parent: Backend_Bound
    threshold: 20
    range: [0, 100]
    description: Slots lost in waiting for loads and stores
  - name: Core_Bound
    expr: (max(0, `topdown-be-bound` - `topdown-mem-bound`) / percent_of_slots
      if has_slots and has(`topdown-mem-bound`) else `Core_Bound by perf` / places)
    parent: Backend_Bound
    threshold: 10
    range: [0, 100]
    description: Slots lost in waiting for execution units or earlier results
  - name: Retiring
    expr: (`topdown-retiring` / percent_of_slots
      if has_slots else `Retiring by perf` / places)
    tree: topdown
    threshold: 70
    range: [0, 100]
    description: Slots that did useful work
  - name: Light_Operations
    expr: (max(0, `topdown-retiring` - `topdown-heavy-ops`) / percent_of_slots
      if has_slots and has(`topdown-heavy-ops`) else `Light_Operations by perf` / places)
    parent: Retiring
    threshold: 60
    range: [0, 100]
    description: Slots of instructions that take one operation
  - name: Heavy_Operations
    expr: (`topdown-heavy-ops` / percent_of_slots
      if has_slots and has(`topdown-heavy-ops`) else `Heavy_Operations by perf` / places)
    parent: Retiring
    threshold: 10
    range: [0, 100]
    description: Slots of instructions that take several operations
