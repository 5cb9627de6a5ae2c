# The node that Zen adds to perf-topdown.yaml.
metrics:
  - name: SMT_Contention
    expr: '`SMT_Contention by perf` / places'
    tree: topdown
    threshold: 20
    range: [0, 100]
    description: Slots that went to the core's other thread
