# The A64FX counts no slots. Its causes are the cycles in which nothing was committed, so they need
# not add up to the stalls, which are counted at issue.
attributes: {model: A64FX}
metrics:
  - name: Frontend_Fetch
    expr: 100 * (ROB_EMPTY - ROB_EMPTY_STQ_BUSY) / CPU_CYCLES
    unit: '%'
    description: Cycles with nothing in flight, for want of instructions
    parent: Frontend_Bound
    threshold: 5
    range: [0, 100]
    sample: [ROB_EMPTY]
    advice: Shrink the hot code, and check -m branch for mispredictions.
  - name: Backend_Load
    expr: 100 * LD_COMP_WAIT / CPU_CYCLES
    unit: '%'
    description: Cycles waiting for a memory access
    parent: Backend_Bound
    threshold: 10
    range: [0, 100]
    sample: [LD_COMP_WAIT]
    advice: Block loops to fit the cache, make accesses sequential, or prefetch.
  - name: Load_L2
    expr: 100 * LD_COMP_WAIT_L1_MISS / CPU_CYCLES
    unit: '%'
    description: Cycles waiting for the level 2 cache
    parent: Backend_Load
    threshold: 10
    range: [0, 100]
    sample: [LD_COMP_WAIT_L1_MISS]
    advice: Block loops to fit the level 1 cache, or prefetch into it.
  - name: Load_Memory
    expr: 100 * LD_COMP_WAIT_L2_MISS / CPU_CYCLES
    unit: '%'
    description: Cycles waiting for memory
    parent: Backend_Load
    threshold: 10
    range: [0, 100]
    sample: [LD_COMP_WAIT_L2_MISS]
    advice: Block loops to fit the cache, make accesses sequential, or prefetch.
  - name: Backend_Store
    expr: 100 * ROB_EMPTY_STQ_BUSY / CPU_CYCLES
    unit: '%'
    description: Cycles waiting for room in the store queue
    parent: Backend_Bound
    threshold: 10
    range: [0, 100]
    sample: [ROB_EMPTY_STQ_BUSY]
    advice: Write less, and write whole lines in order.
  - name: Backend_Execution
    expr: 100 * EU_COMP_WAIT / CPU_CYCLES
    unit: '%'
    description: Cycles waiting for arithmetic
    parent: Backend_Bound
    threshold: 10
    range: [0, 100]
    sample: [EU_COMP_WAIT]
    advice: Unroll or interleave independent work, so that results are not needed at once.
  - name: Execution_Floating_Point
    expr: 100 * FL_COMP_WAIT / CPU_CYCLES
    unit: '%'
    description: Cycles waiting for floating-point or vector arithmetic
    parent: Backend_Execution
    threshold: 10
    range: [0, 100]
    sample: [FL_COMP_WAIT]
    advice: Latencies are long on this core, so pipeline loops in software and use several
      accumulators.
  - name: Backend_Branch
    expr: 100 * BR_COMP_WAIT / CPU_CYCLES
    unit: '%'
    description: Cycles waiting for a branch to be decided
    parent: Backend_Bound
    threshold: 10
    range: [0, 100]
    sample: [BR_COMP_WAIT]
    advice: Take fewer branches, by unrolling or with predicates.
include:
  - ../metrics/stall-roots.yaml
  - {file: ../events/a64fx.yaml, lazy: true}
