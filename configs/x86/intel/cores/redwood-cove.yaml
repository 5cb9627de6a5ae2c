include:
  - {file: ../events/redwood-cove.yaml, lazy: true}
  - golden-cove.yaml
