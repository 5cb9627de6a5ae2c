pmux_add_module(backends linux
  SOURCES backend.c diagnose.c events.c fit.c set.c
          account/family.c account/ledger.c account/machine.c account/proc.c account/processes.c
          account/switches.c account/tally.c account/thread.c
  LIBRARIES pmux_perf_sampling Threads::Threads)
