# Intel has published no list of this core's events. Its driver has both levels of PERF_METRICS.
attributes: {counters: 8, fixed_counters: 4}
include: [advertised.yaml]
