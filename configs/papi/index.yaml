source: papi
description: Metrics from PAPI's presets
include: [cache.yaml, pipeline.yaml]
