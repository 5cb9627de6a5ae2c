match: {cpu: Simulated-1}
trees: [{name: topdown, partition: true}]
metrics:
  - {name: Retiring, tree: topdown, unit: "%", threshold: 70, expr: "100 * slices[0] / slices"}
  - {name: Backend_Bound, tree: topdown, unit: "%", threshold: 20, expr: "100 * slices[1] / slices"}
  - {name: Memory_Bound, parent: Backend_Bound, unit: "%", threshold: 20, expr: 100 * joules / pages}
