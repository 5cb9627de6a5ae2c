include: [kernel.yaml, units.yaml, memory.yaml, instructions.yaml, roofline.yaml]
# The chip that stands for a compute capability where --gpu names one that is not present.
attributes:
  chip_sm_70: GV100
  chip_sm_75: TU104
  chip_sm_80: GA100
  chip_sm_86: GA102
  chip_sm_87: GA10B
  chip_sm_89: AD102
  chip_sm_90: GH100
  chip_sm_100: GB100
  chip_sm_103: GB110
  chip_sm_110: GB10B
  chip_sm_120: GB202
  chip_sm_121: GB20B
constants:
  pm_sampling:
    value: 0
    description: 1 where counters are sampled, so that all of a run's must fit in one pass
  sample_fp64:
    value: 0
    description: 1 to sample the FP64 pipe in place of the tensor pipe, from sm_120 on
