# The backends that run when none is chosen, in order of preference.
#   models  the kind of hardware whose names it knows on any host, for --cpu, --gpu and captures
#   arch    it is a default on this architecture
#   path    it is a default where this file exists
- {name: x86, models: cpu, arch: x86_64}
- {name: arm64, models: cpu, arch: aarch64}
- {name: linux}
- {name: nvidia, models: gpu, path: /dev/nvidiactl}
- {name: amdgpu, models: gpu}
