pmux_add_module(backends linux
  SOURCES backend.c diagnose.c events.c fit.c set.c set_events.c twins.c waits.c
          account/audit.c account/family.c account/figures.c account/machine.c account/polling.c
          account/proc.c account/processes.c account/switches.c account/thread.c
          account/threads.c account/watcher.c
          elapsed/board.c elapsed/descriptors.c elapsed/elapsed.c elapsed/gaps.c elapsed/quota.c
          elapsed/site.c
  LIBRARIES pmux_perf_records pmux_proc pmux_perf_sampling Threads::Threads)
