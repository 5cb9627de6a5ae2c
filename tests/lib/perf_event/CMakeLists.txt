pmux_add_test(perf_event SOURCES names.c registers.c LIBRARIES pmux_perf_event)

# The library's user-space reads, compiled against simulated registers and a simulated kernel.
pmux_add_test(perf_user_read
  SOURCES user_read.c simulated/pmu.c ${PROJECT_SOURCE_DIR}/lib/perf_event/user_read.c
  LIBRARIES pmux_perf_event)
target_include_directories(test_perf_user_read BEFORE PRIVATE simulated)
target_compile_options(test_perf_user_read PRIVATE -U_FORTIFY_SOURCE)
foreach(call syscall read __read_chk ioctl mmap munmap sched_getcpu)
  target_link_options(test_perf_user_read PRIVATE LINKER:--wrap=${call})
endforeach()
