description: RDNA 4
include:
  - metrics/tree.yaml
  - metrics/kernel.yaml
  - metrics/rdna.yaml
  - metrics/no-flops.yaml
  - {file: events/gfx12.yaml, lazy: true}
attributes:
  typical.simd_count: 128
  typical.simd_per_cu: 2
  typical.max_waves_per_simd: 16
  typical.num_xcc: 1
  typical.array_count: 8
  typical.simd_arrays_per_engine: 2
  typical.max_engine_clk_fcompute: 2400
  typical.wave_front_size: 32
  typical.gfx_target_version: 120001
constants:
  usual_memory_bw:
    description: GB/s of the fastest board with this chip
    value: 320 if gfx_target_version == 120000 else 640
  has_gddr6: true
metrics:
  # Requests of 256 bytes have no counter of their own, and ROCm's FETCH_SIZE leaves them out.
  - name: Bytes_Read
    guid: ad867041-4094-14bf-a5ca-677491707813
    expr: 32 * GL2C_EA_RDREQ_32B_sum + 64 * GL2C_EA_RDREQ_64B_sum + 128 * GL2C_EA_RDREQ_128B_sum
      + 256 * (GL2C_EA_RDREQ_sum - GL2C_EA_RDREQ_32B_sum - GL2C_EA_RDREQ_64B_sum
      - GL2C_EA_RDREQ_128B_sum)
    unit: bytes
    description: Bytes that L2 read from memory
    groups: [default, memory]
    usage: bytes
    range: [0, null]
  # Only writes of 64 bytes are told apart. The rest are taken for whole lines.
  - name: Bytes_Written
    guid: 293e997f-5940-2ca8-2dd6-e0f1d059d7aa
    expr: estimate(64 * GL2C_EA_WRREQ_64B_sum + 256 * (GL2C_EA_WRREQ_sum - GL2C_EA_WRREQ_64B_sum))
    unit: bytes
    description: Bytes that L2 wrote to memory
    groups: [default, memory]
    usage: bytes
    range: [0, null]
