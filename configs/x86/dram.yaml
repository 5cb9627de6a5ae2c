# A memory controller counts for its whole socket, whatever the target.
metrics:
  - name: DRAM_Bandwidth
    expr: DRAM_Read_Bandwidth + DRAM_Write_Bandwidth
    unit: GB/s
    description: Traffic to and from DRAM, of the whole machine
    groups: [dram]
  - name: DRAM_Read_Bandwidth
    expr: 64 * dram_read_lines / duration_time
    unit: GB/s
    description: Traffic from DRAM
    groups: [dram]
  - name: DRAM_Write_Bandwidth
    expr: 64 * dram_written_lines / duration_time
    unit: GB/s
    description: Traffic to DRAM
    groups: [dram]
