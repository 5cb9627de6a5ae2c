# The first value of a constant, attribute or event wins, so a file names what it changes and then
# includes its predecessor. The P-cores of a hybrid CPU are `cpu` where its E-cores are disabled.
include:
  - file: cores/avx512.yaml
    match:
      cpu: [GenuineIntel-6-55, GenuineIntel-6-6A, GenuineIntel-6-6C, GenuineIntel-6-7D,
            GenuineIntel-6-7E, GenuineIntel-6-8C, GenuineIntel-6-8D, GenuineIntel-6-A7,
            GenuineIntel-6-8F, GenuineIntel-6-CF, GenuineIntel-6-AD, GenuineIntel-6-AE]
  - file: cores/haswell.yaml
    match: {cpu: [GenuineIntel-6-3C, GenuineIntel-6-3F, GenuineIntel-6-45, GenuineIntel-6-46]}
  - file: cores/broadwell.yaml
    match: {cpu: [GenuineIntel-6-3D, GenuineIntel-6-47, GenuineIntel-6-4F, GenuineIntel-6-56]}
  - file: cores/skylake.yaml
    match:
      cpu: [GenuineIntel-6-4E, GenuineIntel-6-5E, GenuineIntel-6-8E, GenuineIntel-6-9E,
            GenuineIntel-6-A5, GenuineIntel-6-A6, GenuineIntel-6-55]
  - file: cores/icelake.yaml
    match:
      cpu: [GenuineIntel-6-6A, GenuineIntel-6-6C, GenuineIntel-6-7D, GenuineIntel-6-7E,
            GenuineIntel-6-8C, GenuineIntel-6-8D, GenuineIntel-6-A7]
  - file: cores/golden-cove.yaml
    match:
      cpu: [GenuineIntel-6-8F, GenuineIntel-6-CF, GenuineIntel-6-97, GenuineIntel-6-9A,
            GenuineIntel-6-B7, GenuineIntel-6-BA, GenuineIntel-6-BF, GenuineIntel-6-D7]
      device: [cpu, cpu_core]
  - file: cores/redwood-cove.yaml
    match:
      cpu: [GenuineIntel-6-AD, GenuineIntel-6-AE, GenuineIntel-6-AA, GenuineIntel-6-AC,
            GenuineIntel-6-B5]
      device: [cpu, cpu_core]
  - file: cores/lion-cove.yaml
    match:
      cpu: [GenuineIntel-6-BD, GenuineIntel-6-C5, GenuineIntel-6-C6, GenuineIntel-6-CC,
            GenuineIntel-6-D5, GenuineIntel-6-E5]
      device: [cpu, cpu_core]
  - file: cores/coyote-cove.yaml
    match: {cpu: [GenuineIntel-18-1, GenuineIntel-18-3], device: [cpu, cpu_core]}
  - file: cores/panther-cove.yaml
    match: {cpu: [GenuineIntel-19-1]}
  - file: cores/tremont.yaml
    match: {cpu: [GenuineIntel-6-86, GenuineIntel-6-96, GenuineIntel-6-9C]}
  - file: cores/gracemont.yaml
    match: {cpu: [GenuineIntel-6-BE]}
  - file: cores/gracemont.yaml
    match:
      cpu: [GenuineIntel-6-97, GenuineIntel-6-9A, GenuineIntel-6-B7, GenuineIntel-6-BA,
            GenuineIntel-6-BF]
      device: cpu_atom
  - file: cores/crestmont.yaml
    match: {cpu: [GenuineIntel-6-AF, GenuineIntel-6-B6]}
  - file: cores/crestmont.yaml
    match: {cpu: [GenuineIntel-6-AA, GenuineIntel-6-AC, GenuineIntel-6-B5], device: cpu_atom}
  - file: cores/crestmont.yaml
    match: {cpu: [GenuineIntel-6-C5], device: cpu_lowpower}
  - file: cores/skymont.yaml
    match: {cpu: [GenuineIntel-6-DD]}
  - file: cores/skymont.yaml
    match:
      cpu: [GenuineIntel-6-BD, GenuineIntel-6-C5, GenuineIntel-6-C6, GenuineIntel-6-CC,
            GenuineIntel-6-D5, GenuineIntel-6-E5]
      device: cpu_atom
  - file: cores/arctic-wolf.yaml
    match: {cpu: [GenuineIntel-18-1, GenuineIntel-18-3], device: cpu_atom}
  - {file: cores/advertised.yaml, otherwise: true}
  - file: cores/hybrid-three.yaml
    match: {cpu: [GenuineIntel-6-C5]}
  - file: cores/hybrid.yaml
    match:
      cpu: [GenuineIntel-6-97, GenuineIntel-6-9A, GenuineIntel-6-B7, GenuineIntel-6-BA,
            GenuineIntel-6-BF, GenuineIntel-6-AA, GenuineIntel-6-AC, GenuineIntel-6-B5,
            GenuineIntel-6-BD, GenuineIntel-6-C6, GenuineIntel-6-CC, GenuineIntel-6-D5,
            GenuineIntel-6-E5, GenuineIntel-18-1, GenuineIntel-18-3]
  - file: dram/skylake.yaml
    match: {cpu: [GenuineIntel-6-55]}
  - file: dram/icelake.yaml
    match: {cpu: [GenuineIntel-6-6A, GenuineIntel-6-6C]}
  - file: dram/sapphire-rapids.yaml
    match: {cpu: [GenuineIntel-6-8F, GenuineIntel-6-CF]}
  - file: dram/granite-rapids.yaml
    match:
      cpu: [GenuineIntel-6-AD, GenuineIntel-6-AE, GenuineIntel-6-AF, GenuineIntel-6-B6,
            GenuineIntel-6-DD]
