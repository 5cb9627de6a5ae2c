/* Splits -e's lists, such as "cycles,cpu/event=0x3c,umask=1/u,{a,b}:u". */
#ifndef CORE_PLAN_EVENT_LIST_H
#define CORE_PLAN_EVENT_LIST_H

#include <pmux/data.h>

/* `braces` counts the pairs of braces from 1, and is 0 outside them. */
typedef int event_visitor(void *context, const char *event, unsigned braces);

int event_list_split(const char *list, event_visitor *visit, void *context,
                     struct pmux_error *error);

#endif
