#include "core/request.h"

#include <stdlib.h>
#include <string.h>

#define LISTS_OF(request)                                                                          \
    {                                                                                              \
        &(request)->configs, &(request)->backends, &(request)->events, &(request)->metrics,        \
            &(request)->settings, &(request)->options, &(request)->drilled                         \
    }

bool request_copy(struct request *copy, const struct request *request)
{
    struct strings *lists[] = LISTS_OF(copy);
    bool complete = true;

    *copy = *request;
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        struct strings original = *lists[i];

        *lists[i] = (struct strings){0};
        FOR_EACH (item, original)
            complete &= ARRAY_PUSH(*lists[i], *item);
    }
    return complete;
}

void request_free(struct request *request)
{
    struct strings *lists[] = LISTS_OF(request);

    for (size_t i = 0; i < COUNT_OF(lists); i++)
        free(lists[i]->items);
    *request = (struct request){0};
}

int request_parse_by(const char *list, unsigned *by, struct pmux_error *error)
{
    return scopes_parse(list, by, NULL, error);
}

const char *request_option(const struct request *request, const char *key)
{
    const struct strings *options = &request->options;
    size_t length = strlen(key);

    for (size_t i = options->count; i--;)
        if (strncmp(options->items[i], key, length) == 0 && options->items[i][length] == '=')
            return options->items[i] + length + 1;
    return NULL;
}
