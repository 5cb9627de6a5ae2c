# Memory traffic of the GPUs whose requests are of 32 or 64 bytes.
metrics:
  - name: Bytes_Read
    guid: ad867041-4094-14bf-a5ca-677491707813
    expr: 1024 * FETCH_SIZE if has(FETCH_SIZE) and not has(TCC_EA_RDREQ_32B_sum) else
      32 * TCC_EA_RDREQ_32B_sum + 64 * (TCC_EA_RDREQ_sum - TCC_EA_RDREQ_32B_sum)
    unit: bytes
    description: Bytes that L2 read from memory
    groups: [default, memory]
    usage: bytes
    range: [0, null]
  - name: Bytes_Written
    guid: 293e997f-5940-2ca8-2dd6-e0f1d059d7aa
    expr: 1024 * WRITE_SIZE if has(WRITE_SIZE) and not has(TCC_EA_WRREQ_64B_sum) else
      64 * TCC_EA_WRREQ_64B_sum + 32 * (TCC_EA_WRREQ_sum - TCC_EA_WRREQ_64B_sum)
    unit: bytes
    description: Bytes that L2 wrote to memory
    groups: [default, memory]
    usage: bytes
    range: [0, null]
  - name: Memory_Read_Latency
    guid: 9f455a67-6f6d-d637-759d-be3eeda5c862
    expr: TCC_EA_RDREQ_LEVEL_sum / TCC_EA_RDREQ_sum
    unit: cycles
    description: Time that a read from memory took, as L2 saw it
    groups: [latency]
    usage: cycles
