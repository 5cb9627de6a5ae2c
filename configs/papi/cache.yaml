description: Cache misses, from PAPI's presets
backends: [papi]
events: [PAPI_L2_DCM, PAPI_L2_DCA, PAPI_L3_TCM, PAPI_L3_TCA]
metrics:
  # PAPI's accesses include the misses.
  - name: L2_Miss_Rate
    expr: 100 * PAPI_L2_DCM / PAPI_L2_DCA
    unit: "%"
    range: [0, 100]
    groups: [cache, default]
    description: Share of data accesses to the level 2 cache that miss it.
  - name: L3_Miss_Rate
    expr: 100 * PAPI_L3_TCM / PAPI_L3_TCA
    unit: "%"
    range: [0, 100]
    groups: [cache, default]
    description: Share of accesses to the level 3 cache that miss it.
