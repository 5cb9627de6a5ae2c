# The backends that run when none is chosen, in order of preference. A package adds its own with a
# file NAME.default.yaml; docs/writing-a-backend.md describes that, and the keys.
- name: x86
  models: cpu
  arch: x86_64
  paths: [/sys/bus/event_source/devices/cpu, /sys/bus/event_source/devices/cpu_core,
          /sys/bus/event_source/devices/cpu_atom]
  absent: this machine has no CPU counters
- {name: arm64, models: cpu, arch: aarch64}
- {name: linux}
- {name: nvidia, models: gpu, paths: [/dev/nvidiactl]}
- {name: amdgpu, models: gpu}
