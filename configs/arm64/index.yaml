# An id is a MIDR: implementer (2 digits), variant, f, part (3 digits), revision.
# The cores come first, because the first value of a constant and the first tree win.
# Apple's cores (implementer 0x61) number their events in their own way.
match: {cpu: ['0x[^6].*', '0x6[^1].*', ascend-aicpu, ascend-tscpu]}
include:
  - {file: cores/neoverse-n1.yaml, match: {cpu: 0x41.fd0c.}}
  - {file: cores/neoverse-n2.yaml, match: {cpu: [0x41.fd49., 0x6d.fd49.]}}
  - {file: cores/neoverse-n3.yaml, match: {cpu: 0x41.fd8e.}}
  - {file: cores/neoverse-v1.yaml, match: {cpu: 0x41.fd40.}}
  - {file: cores/neoverse-v2.yaml, match: {cpu: 0x41.fd4f.}}
  - {file: cores/neoverse-v3.yaml, match: {cpu: '0x41.fd8[34].'}}
  - {file: cores/cortex-a53.yaml, match: {cpu: 0x41.fd03.}}
  - {file: cores/cortex-a55.yaml, match: {cpu: 0x41.fd05.}}
  - {file: cores/cortex-a57.yaml, match: {cpu: 0x41.fd07.}}
  - {file: cores/cortex-a72.yaml, match: {cpu: 0x41.fd08.}}
  - {file: cores/cortex-a76.yaml, match: {cpu: 0x41.fd0b.}}
  - {file: cores/cortex-a78.yaml, match: {cpu: '0x41.fd4[12b].'}}
  - {file: cores/cortex-a510.yaml, match: {cpu: 0x41.fd46.}}
  - {file: cores/cortex-a710.yaml, match: {cpu: 0x41.fd47.}}
  - {file: cores/cortex-a720.yaml, match: {cpu: '0x41.fd8[19].'}}
  - {file: cores/cortex-x1.yaml, match: {cpu: '0x41.fd4[4c].'}}
  - {file: cores/cortex-x2.yaml, match: {cpu: 0x41.fd48.}}
  - {file: cores/cortex-x925.yaml, match: {cpu: 0x41.fd85.}}
  - {file: cores/ampereone.yaml, match: {cpu: '0xc0.fac[34].'}}
  - {file: cores/a64fx.yaml, match: {cpu: 0x46.f001.}}
  - {file: cores/oryon.yaml, match: {cpu: '0x51.f00[12].'}}
  - {file: cores/kunpeng920.yaml, match: {cpu: 0x48.fd01.}}
  - {file: cores/ascend-aicpu.yaml, match: {cpu: ascend-aicpu}}
  - {file: cores/ascend-tscpu.yaml, match: {cpu: ascend-tscpu}}
  - {file: metrics/slot-tree.yaml, otherwise: true}
  - metrics/instructions.yaml
  - metrics/memory.yaml
  - metrics/slots.yaml
  - metrics/stall-tree.yaml
  - {file: events/common.yaml, lazy: true}
  - {file: events/extended.yaml, lazy: true}
