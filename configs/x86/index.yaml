# An id is VENDOR-FAMILY-MODEL-STEPPING. A CPU that no file matches has the metrics of ../common.
include:
  - {file: intel/index.yaml, match: {cpu: GenuineIntel-.*}}
  - {file: amd/index.yaml, match: {cpu: AuthenticAMD-.*}}
