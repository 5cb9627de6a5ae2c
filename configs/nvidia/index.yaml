description: NVIDIA GPUs
include:
  # "cuda" is the id of a capture that does not name its compute capability.
  - {file: gpu.yaml, match: {gpu: ["sm_[0-9]+", cuda]}}
