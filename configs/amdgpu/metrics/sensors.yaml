# The sensors of the amdgpu driver, as means over the interval or the run.
metrics:
  - name: GPU_Load
    guid: cb24a1ec-ce56-cd08-e2e1-b299cec87b79
    expr: gpu_busy
    unit: '%'
    description: Share of the time in which the GPU had work
    groups: [default, sensors]
    usage: percentage
  - name: GPU_Memory_Load
    guid: 2c76e089-52bf-3b28-d519-8d5d12755a81
    expr: vram_busy
    unit: '%'
    description: Share of the time in which the memory controller had work
    groups: [default, sensors]
    usage: percentage
  - name: GPU_Memory_Used
    guid: a6ce91c4-b57a-bcb2-c0e9-0f90b21be3f5
    expr: vram_used
    unit: bytes
    description: Device memory in use, by all programs
    groups: [default, sensors]
    usage: bytes
  - name: GPU_Power
    guid: fc62a23d-1ccd-1991-d0d7-5397243a621a
    expr: gpu_power
    unit: W
    description: Power of the package
    groups: [default, sensors]
    usage: ratio
  - name: GPU_Temperature
    guid: 7070447b-e1a7-532f-6bb4-24371108fb90
    expr: gpu_temperature
    unit: C
    description: Edge or else junction temperature
    groups: [default, sensors]
    usage: items
  - name: GPU_Clock
    guid: bc8528d6-9d82-922b-b3d9-9bed634ef6e9
    expr: gpu_clock
    unit: MHz
    description: Shader clock
    groups: [default, sensors]
    usage: ratio
  - name: GPU_Memory_Clock
    guid: 5fac12f9-a600-3e72-f174-7414c8c5bb10
    expr: vram_clock
    unit: MHz
    description: Memory clock
    groups: [default, sensors]
    usage: ratio
