add_executable(bench_race race.c)
add_executable(bench_ping_pong ping_pong.c)
add_executable(bench_wake wake.c)
