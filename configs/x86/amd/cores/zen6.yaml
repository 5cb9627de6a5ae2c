include:
  - {file: ../events/zen6.yaml, lazy: true}
  - zen5.yaml
