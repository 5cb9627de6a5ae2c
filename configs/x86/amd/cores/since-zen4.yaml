constants:
  dram_read_lines: umc_cas_cmd.rd
  dram_written_lines: umc_cas_cmd.wr
include:
  - {file: ../events/zen4.yaml, lazy: true}
  - ../metrics/tree.yaml
  - {file: ../events/zen3.yaml, lazy: true}
  - since-zen2.yaml
  - ../../dram.yaml
