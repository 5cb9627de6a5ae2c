# A tree for the functions that `synthesize program` writes.
trees:
  - {name: topdown, title: Work, partition: true}
metrics:
  - {name: Faults_Per_Ms, expr: page_faults / (cpu_clock / 1e6)}
  - {name: Faulting, tree: topdown, expr: 50 * Faults_Per_Ms, threshold: 50, advice: Reuse memory.}
  - name: Computing
    tree: topdown
    expr: 100 - Faulting
    threshold: 50
    where: function
    advice: Compute less.
