add_executable(bench_race race.c)
add_executable(bench_ping_pong ping_pong.c)
set_target_properties(bench_race bench_ping_pong PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench/stat)
