# An integrated GPU has no DRAM unit. Its traffic is what L2 exchanges with the system's memory.
metrics:
  - name: DRAM_Read_Bytes
    expr: >-
      dram__bytes_op_read.sum if has(dram__bytes_op_read.sum)
      else 32 * lts__d_sectors_fill_sysmem.sum if is_integrated else dram__bytes_read.sum
    unit: bytes
    groups: [memory, default]
    description: Bytes read from device memory
  - name: DRAM_Write_Bytes
    expr: >-
      dram__bytes_op_write.sum if has(dram__bytes_op_write.sum)
      else estimate(32 * lts__t_sectors_aperture_sysmem_op_write.sum) if is_integrated
      else dram__bytes_write.sum
    unit: bytes
    groups: [memory, default]
    description: Bytes written to device memory
  - name: DRAM_Bytes
    expr: >-
      DRAM_Read_Bytes + DRAM_Write_Bytes if has(DRAM_Read_Bytes + DRAM_Write_Bytes)
      else dram__bytes.sum if has(dram__bytes.sum)
      else dram__bytes.sum.per_second * total_ns / 1e9
    unit: bytes
    groups: [memory]
    description: Bytes read from and written to device memory
  - name: DRAM_Bandwidth
    expr: DRAM_Bytes / (total_ns / 1e9)
    unit: bytes/s
    groups: [memory, default]
    description: Traffic to device memory while the kernel ran
  # It can be sampled, but not beside the tree.
  - name: L1_Hit_Rate
    expr: l1tex__t_sector_hit_rate.pct
    unit: "%"
    range: [0, 105]
    groups: [memory, cache]
    description: Sector requests that hit the L1 cache
  - name: L2_Hit_Rate
    expr: lts__t_sector_hit_rate.pct
    unit: "%"
    range: [0, 105]
    groups: [memory, cache, default]
    description: Sector requests that hit the L2 cache
  - name: Load_Coalescing
    expr: >-
      smsp__sass_average_data_bytes_per_sector_mem_global_op_ld.pct
      if has(smsp__sass_average_data_bytes_per_sector_mem_global_op_ld.pct)
      else 100 * smsp__sass_average_data_bytes_per_sector_mem_global_op_ld.ratio / 32
    unit: "%"
    range: [0, 105]
    groups: [memory, default]
    description: Share of each 32-byte sector that global loads used
  - name: Store_Coalescing
    expr: >-
      smsp__sass_average_data_bytes_per_sector_mem_global_op_st.pct
      if has(smsp__sass_average_data_bytes_per_sector_mem_global_op_st.pct)
      else 100 * smsp__sass_average_data_bytes_per_sector_mem_global_op_st.ratio / 32
    unit: "%"
    range: [0, 105]
    groups: [memory]
    description: Share of each 32-byte sector that global stores used
  - name: Sectors_Per_Load
    expr: >-
      l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum
      / l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum
    groups: [memory]
    description: Sectors that a warp's global load touched, where 4 is ideal for 4-byte elements
