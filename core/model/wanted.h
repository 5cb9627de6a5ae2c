/* Marks in the outlines what a request asks for: by -m, by its configurations or by default. Only
 * selection.c uses this. */
#ifndef CORE_MODEL_WANTED_H
#define CORE_MODEL_WANTED_H

#include "core/model/selection.h"

/* Also adds the events that are asked for to selection->events. */
int wanted_mark(struct model *model, enum selection_mode mode, struct selection *selection,
                struct pmux_error *error);

#endif
