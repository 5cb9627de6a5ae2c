# These cores count no slots, and no stalls of the back end as such.
constants:
  frontend_stall_cycles: de_dis_uop_queue_empty_di0
  backend_stall_cycles:
    estimate(max(0, ls_not_halted_cyc - ex_ret_ops:c1 - de_dis_uop_queue_empty_di0))
events:
  - name: de_dis_uop_queue_empty_di0
    encoding: event=0xa9
    description: Cycles in which no operation was waiting to be dispatched
include:
  - ../metrics/stall-tree.yaml
  - since-zen2.yaml
