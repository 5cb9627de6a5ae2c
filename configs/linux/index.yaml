description: Thread time, and what the kernel counts for any program
include: [thread-time.yaml, cpu-time.yaml, system.yaml]
