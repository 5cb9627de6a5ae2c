# Any other core has the top-down events that its kernel lists in sysfs. These divide all the slots,
# so the width of the core need not be known. Before Ice Lake and Tremont, it lists another set.
constants:
  is_older: has(`topdown-fetch-bubbles`)
  divided_slots: '`topdown-total-slots` if is_older else
    `topdown-fe-bound` + `topdown-bad-spec` + `topdown-be-bound` + `topdown-retiring`'
  frontend_share: (`topdown-fetch-bubbles` if is_older else `topdown-fe-bound`) / divided_slots
  retiring_share: (`topdown-slots-retired` if is_older else `topdown-retiring`) / divided_slots
  bad_speculation_share:
    (`topdown-slots-issued` - `topdown-slots-retired` + `topdown-recovery-bubbles` if is_older else
     `topdown-bad-spec`) / divided_slots
  backend_share: 1 - frontend_share - bad_speculation_share - retiring_share if is_older else
    `topdown-be-bound` / divided_slots
  fetch_latency_share: '`topdown-fetch-lat` / divided_slots'
  mispredict_share: '`topdown-br-mispredict` / divided_slots'
  memory_share: '`topdown-mem-bound` / divided_slots'
  heavy_share: '`topdown-heavy-ops` / divided_slots'
include:
  - {file: ../events/architectural.yaml, lazy: true}
  - ../metrics/p-core-tree.yaml
