include:
  - {file: ../events/zen3.yaml, lazy: true}
  - zen2.yaml
