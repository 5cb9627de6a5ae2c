/* Processes and their threads, as the real /proc lists them. Each call returns 0 or a negative
 * errno. */
#ifndef LIB_PROC_TASKS_H
#define LIB_PROC_TASKS_H

#include "lib/support/array.h"

#include <pmux/data.h>

typedef ARRAY_OF(int) id_array;

/* Replaces `ids` with the numbers that name entries of a folder, in rising order. */
int proc_list_ids(const char *folder, id_array *ids);

/* -ESRCH if the process is gone. */
int proc_list_threads(int pid, id_array *threads);

enum { THREAD_NAME_SIZE = 64 };

int proc_name_thread(int pid, int tid, char name[THREAD_NAME_SIZE]);

/* Appends the processes that these threads of a process have started. */
int proc_add_children(int pid, const id_array *threads, id_array *children);

bool ids_have(const id_array *ids, int id);

/* Whether `after` has one that `before` lacks. Both are in rising order. */
bool ids_have_newcomer(const id_array *before, const id_array *after);

/* Sets a mapping record's members from a line of /proc/PID/maps, which it then points into. False
 * if the line is not one of code. */
bool proc_parse_mapping(char *line, struct pmux_record *record);

#endif
