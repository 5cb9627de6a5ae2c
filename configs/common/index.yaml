# Metrics on the events that the kernel names alike on every CPU. A CPU's own files replace them.
metrics:
  - name: IPC
    expr: instructions / cycles
    description: Instructions per cycle
    groups: [default, general]
  - name: CPI
    expr: cycles / instructions
    description: Cycles per instruction
    groups: [general]
  - name: Branch_MPKI
    expr: 1000 * `branch-misses` / instructions
    unit: MPKI
    description: Mispredicted branches per 1,000 instructions
    groups: [branch, mpki]
    sample: [branch-misses]
  - name: Branch_Misprediction_Ratio
    expr: '`branch-misses` / branches'
    description: Mispredictions per branch
    groups: [branch, miss_ratio]
    range: [0, 1]
    sample: [branch-misses]
include:
  - {file: caches.yaml, match: {cpu: .*}}
  # The ids that the importer of perf stat gives a CPU which has top-down figures, but no model.
  - {file: perf-topdown.yaml, match: {cpu: [unknown CPU, unknown Zen]}}
  - {file: perf-topdown-zen.yaml, match: {cpu: unknown Zen}}
