#include "core/analysis/row.h"

#include <stdlib.h>

struct pending *stream_add(struct stream *stream)
{
    struct pending *pending;

    if (!ARRAY_EXTEND(stream->pending, stream->count + 1))
        return NULL;
    pending = &stream->pending.items[stream->count++];
    pending->amounts.count = 0;
    free(pending->texts);
    pending->texts = NULL;
    return pending;
}

void stream_free(struct stream *stream)
{
    FOR_EACH (pending, stream->pending) {
        free(pending->amounts.items);
        free(pending->row.values.items);
        free(pending->texts);
    }
    free(stream->pending.items);
}
