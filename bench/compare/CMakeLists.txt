add_executable(bench_phases ${PROJECT_SOURCE_DIR}/tests/cli/compare/phases.c)
target_compile_options(bench_phases PRIVATE -O2 -g)
