# The memory controllers of Granite Rapids and the E-core servers. A channel has two halves.
include: [../../dram.yaml]
constants:
  dram_read_lines: UNC_M_CAS_COUNT_SCH0.RD + UNC_M_CAS_COUNT_SCH1.RD
  dram_written_lines: UNC_M_CAS_COUNT_SCH0.WR + UNC_M_CAS_COUNT_SCH1.WR
events:
  - name: UNC_M_CAS_COUNT_SCH0.RD
    encoding: event=0x5,umask=0xcf
    description: Lines read from subchannel 0
    attributes: {pmu: imc}
  - name: UNC_M_CAS_COUNT_SCH0.WR
    encoding: event=0x5,umask=0xf0
    description: Lines written to subchannel 0
    attributes: {pmu: imc}
  - name: UNC_M_CAS_COUNT_SCH1.RD
    encoding: event=0x6,umask=0xcf
    description: Lines read from subchannel 1
    attributes: {pmu: imc}
  - name: UNC_M_CAS_COUNT_SCH1.WR
    encoding: event=0x6,umask=0xf0
    description: Lines written to subchannel 1
    attributes: {pmu: imc}
