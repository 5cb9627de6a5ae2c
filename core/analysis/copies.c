#include "core/analysis/copies.h"

#include "lib/render/readable.h"

#include <stdlib.h>

enum { KIND_LIMIT = 256, NAMED_IN_REMARK = 3 };

static const double NOTABLE_SHARE = 0.05;

struct copy_kind {
    const char *name;
    uint64_t count;
    double total_ns, bytes;
    bool lacks_bytes;
};

int copies_add(struct copies *copies, struct manifest *manifest, const struct pmux_record *copy)
{
    const char *name = *or_empty(copy->name) ? copy->name : "unnamed";
    struct copy_kind *kind;
    int index = map_find_text(&copies->names, name);

    if (index < 0)
        index = map_add_text(&copies->names, copies->kinds.count < KIND_LIMIT ? name : "others");
    if (index < 0 || !ARRAY_EXTEND(copies->kinds, (size_t)index + 1))
        return manifest_no_memory(manifest);
    kind = &copies->kinds.items[index];
    kind->name = copies->names.entries.items[index].key;
    kind->count++;
    kind->total_ns += (double)(copy->end_ns - copy->begin_ns);
    kind->bytes += (double)copy->bytes;
    kind->lacks_bytes |= !copy->bytes;
    return 0;
}

static int longest_first(const void *left, const void *right)
{
    const struct copy_kind *a = left, *b = right;

    return (a->total_ns < b->total_ns) - (a->total_ns > b->total_ns);
}

static void describe(struct buffer *list, const struct copy_kind *kind, double all_ns)
{
    buffer_printf(list, "%s%.80s (%.0f%%: %s", list->length ? ", " : "", kind->name,
                  100 * kind->total_ns / all_ns, readable_count(kind->count).text);
    if (kind->lacks_bytes)
        buffer_printf(list, " of %s on average)",
                      readable_number(kind->total_ns / (double)kind->count, "ns").text);
    else
        buffer_printf(list, " of %s on average, at %s)",
                      readable_number(kind->bytes / (double)kind->count, "bytes").text,
                      readable_number(1e9 * kind->bytes / kind->total_ns, "bytes/s").text);
}

/* It sorts the kinds, so no copy may follow. */
void copies_remark(struct copies *copies, struct manifest *manifest)
{
    struct buffer list = {0};
    double all_ns = 0;

    FOR_EACH (kind, copies->kinds)
        all_ns += kind->total_ns;
    if (all_ns == 0)
        return;
    qsort(copies->kinds.items, copies->kinds.count, sizeof(struct copy_kind), longest_first);
    for (size_t i = 0; i < NAMED_IN_REMARK && i < copies->kinds.count; i++)
        if (!i || copies->kinds.items[i].total_ns >= NOTABLE_SHARE * all_ns)
            describe(&list, &copies->kinds.items[i], all_ns);
    manifest_remark(manifest, PMUX_LEVEL_INFO,
                    "the time of copies went to %s; --by operator says who made them",
                    buffer_text(&list));
    manifest->remarks.lost |= list.failed;
    buffer_free(&list);
}

void copies_free(struct copies *copies)
{
    map_free(&copies->names);
    free(copies->kinds.items);
}
