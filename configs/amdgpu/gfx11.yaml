description: RDNA 3 and 3.5
include:
  - metrics/tree.yaml
  - metrics/kernel.yaml
  - metrics/rdna.yaml
  - metrics/no-flops.yaml
  - {file: events/gfx11.yaml, lazy: true}
attributes:
  typical.simd_count: 192
  typical.simd_per_cu: 2
  typical.max_waves_per_simd: 16
  typical.num_xcc: 1
  typical.array_count: 12
  typical.simd_arrays_per_engine: 2
  typical.max_engine_clk_fcompute: 2500
  typical.wave_front_size: 32
  typical.gfx_target_version: 110000
constants:
  usual_memory_bw:
    description: GB/s of the fastest board with this chip
    value: 960 if gfx_target_version == 110000 else 624 if gfx_target_version == 110001
      else 288 if gfx_target_version == 110002 else 256 if gfx_target_version == 110501 else 120
  # The chips from gfx1103 on share the CPU's memory.
  has_gddr6: gfx_target_version <= 110002
metrics:
  - name: Bytes_Read
    guid: ad867041-4094-14bf-a5ca-677491707813
    expr: 1024 * FETCH_SIZE if has(FETCH_SIZE) and not has(GL2C_EA_RDREQ_96B_sum) else
      32 * GL2C_EA_RDREQ_32B_sum + 64 * GL2C_EA_RDREQ_64B_sum + 96 * GL2C_EA_RDREQ_96B_sum
      + 128 * GL2C_EA_RDREQ_128B_sum
    unit: bytes
    description: Bytes that L2 read from memory
    groups: [default, memory]
    usage: bytes
  - name: Bytes_Written
    guid: 293e997f-5940-2ca8-2dd6-e0f1d059d7aa
    expr: 1024 * WRITE_SIZE if has(WRITE_SIZE) and not has(GL2C_EA_WRREQ_64B_sum) else
      64 * GL2C_EA_WRREQ_64B_sum + 32 * (GL2C_MC_WRREQ_sum - GL2C_EA_WRREQ_64B_sum)
    unit: bytes
    description: Bytes that L2 wrote to memory
    groups: [default, memory]
    usage: bytes
    range: [0, null]
