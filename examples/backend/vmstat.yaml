# pmux reads this file because it stands beside vmstat.so.
version: "1.0"
metrics:
  - name: Machine_Faults
    expr: pgfault
    groups: [default]
    description: Page faults of all processes
  - name: Major_Fault_Share
    expr: 100 * pgmajfault / pgfault
    unit: "%"
    range: [0, 100]
    groups: [default]
    description: The share of the machine's faults that waited for a disk
