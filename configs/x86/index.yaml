# An id is VENDOR-FAMILY-MODEL-STEPPING. A CPU that no file matches has the metrics of ../common.
include:
  - {file: intel/index.yaml, match: {cpu: GenuineIntel-.*}}
  - {file: amd/index.yaml, match: {cpu: AuthenticAMD-.*}}
  - {file: amd/cores/zen1.yaml, match: {cpu: 'HygonGenuine-24-[0-3]'}}
