# Beside launches.so, this makes the backend a default wherever its device exists.
paths: [/dev/example-accelerator]
