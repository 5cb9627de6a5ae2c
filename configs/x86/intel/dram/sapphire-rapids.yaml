# The memory controllers of Sapphire Rapids and Emerald Rapids servers.
include: [../../dram.yaml]
constants:
  dram_read_lines: UNC_M_CAS_COUNT.RD
  dram_written_lines: UNC_M_CAS_COUNT.WR
events:
  - name: UNC_M_CAS_COUNT.RD
    encoding: event=0x5,umask=0xcf
    description: Lines read from DRAM
    attributes: {pmu: imc}
  - name: UNC_M_CAS_COUNT.WR
    encoding: event=0x5,umask=0xf0
    description: Lines written to DRAM
    attributes: {pmu: imc}
