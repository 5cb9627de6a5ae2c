description: Throughput and stalls, from PAPI's presets
backends: [papi]
events: [PAPI_TOT_INS, PAPI_TOT_CYC, PAPI_RES_STL]
metrics:
  - name: IPC
    expr: PAPI_TOT_INS / PAPI_TOT_CYC
    groups: [pipeline, default]
    description: Instructions completed in each cycle.
  - name: Stall_Share
    expr: 100 * PAPI_RES_STL / PAPI_TOT_CYC
    unit: "%"
    range: [0, 100]
    groups: [pipeline, default]
    description: Share of cycles in which the core waited for some resource.
