# Qualcomm publishes no events of its own, so this core has what its PMU lists.
attributes: {model: Oryon}
include:
  - ../metrics/slot-tree.yaml
