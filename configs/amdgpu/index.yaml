match: {gpu: gfx.*}
include:
  - {file: gfx908.yaml, match: {gpu: gfx908}}
  - {file: gfx90a.yaml, match: {gpu: gfx90a}}
  - {file: gfx942.yaml, match: {gpu: 'gfx94[012]'}}
  - {file: gfx950.yaml, match: {gpu: gfx950}}
  - {file: gfx11.yaml, match: {gpu: gfx11.*}}
  - {file: gfx12.yaml, match: {gpu: [gfx12, gfx120.]}}
  - metrics/sensors.yaml
# How many events of a block one pass can count.
attributes:
  limit.SQ: 8
  limit.SPI: 6
  limit.TCP: 4
  limit.TCC: 4
  limit.TCA: 4
  limit.GDS: 4
  limit.GL1A: 4
  limit.GL1C: 4
  limit.GL2A: 4
  limit.GL2C: 4
  limit.TA: 2
  limit.TD: 2
  limit.CPC: 2
  limit.CPF: 2
  limit.GRBM: 2
  instances.GRBM: 1
