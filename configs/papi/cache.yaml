description: Cache misses, from PAPI's presets
backends: [papi]
events: [PAPI_L2_DCM, PAPI_L2_DCA, PAPI_L3_TCM, PAPI_L3_TCA]
metrics:
  # PAPI's accesses include the misses. From Haswell on, its PAPI_L2_DCM also has the prefetchers'
  # misses and PAPI_L2_DCA lacks their accesses, while the presets of loads are of the same requests.
  - name: L2_Miss_Rate
    expr: 100 * (PAPI_L2_LDM / PAPI_L2_DCR if has(PAPI_L2_LDM / PAPI_L2_DCR) else
      PAPI_L2_DCM / PAPI_L2_DCA)
    unit: "%"
    range: [0, 100]
    groups: [cache, default]
    description: Share of loads from the level 2 cache that miss it; without presets for loads, of
      all data accesses.
  - name: L3_Miss_Rate
    expr: 100 * PAPI_L3_TCM / PAPI_L3_TCA
    unit: "%"
    range: [0, 100]
    groups: [cache, default]
    description: Share of accesses to the level 3 cache that miss it.
