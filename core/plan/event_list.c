#include "core/plan/event_list.h"

#include "lib/support/error.h"
#include "lib/support/name.h"

#include <stdio.h>
#include <string.h>

/* Commas between a PMU's slashes belong to the event. A breakpoint's slash gives its length. */
static size_t event_length(const char *event)
{
    bool is_breakpoint = strncmp(event, "mem:", 4) == 0, in_terms = false;
    size_t length = 0;

    for (; event[length] && (in_terms || !strchr(",{}", event[length])); length++)
        if (event[length] == '/' && !(is_breakpoint && strchr("1248", event[length + 1])))
            in_terms = !in_terms;
    return length;
}

static const char *closing_brace(const char *at)
{
    while (*at && *at != '}' && *at != '{')
        at += *at == ',' ? 1 : event_length(at);
    return *at == '}' ? at : NULL;
}

static int visit_event(const char *event, size_t length, const char *modifiers, unsigned braces,
                       event_visitor *visit, void *context, struct pmux_error *error)
{
    char whole[NAME_LIMIT + 1];
    int extra = (int)strcspn(modifiers, ",");

    while (length && event[length - 1] == ' ')
        length--;
    if (!length)
        return 0;
    if (extra && event[length - 1] == '/')
        modifiers++, extra--;
    if (snprintf(whole, sizeof whole, "%.*s%.*s", (int)length, event, extra, modifiers) >
        NAME_LIMIT)
        return fail(error, -EINVAL, "an event's name has at most %d bytes", NAME_LIMIT);
    return visit(context, whole, braces);
}

int event_list_split(const char *list, event_visitor *visit, void *context,
                     struct pmux_error *error)
{
    const char *close = NULL;
    unsigned braces = 0;
    int rc = 0;

    for (const char *at = list; rc == 0 && *(at += strspn(at, ", "));) {
        size_t length = event_length(at);

        if (at == close) {
            at += 1 + strcspn(at + 1, ",");
            close = NULL;
        } else if (*at == '{' && !close && (close = closing_brace(++at))) {
            braces++;
        } else if (!length || (at > list && at[-1] == '{' && !close)) {
            rc = fail(error, -EINVAL, "unbalanced braces in '%s'", list);
        } else {
            rc = visit_event(at, length, close ? close + 1 : "", close ? braces : 0, visit, context,
                             error);
            at += length;
        }
    }
    return rc;
}
