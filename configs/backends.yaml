# The backends that run when none is chosen, in order of preference.
#   models  the kind of hardware whose names it knows on any host, for --cpu, --gpu and captures
#   arch    it is a default only on this architecture
#   paths   it is a default only where one of these exists
#   absent  a note for where none does, in case one of its metrics was asked for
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
