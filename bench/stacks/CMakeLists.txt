add_executable(bench_interrupted interrupted.c)
