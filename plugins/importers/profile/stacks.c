#include "plugins/importers/profile/stacks.h"

#include "lib/support/stride.h"

#include <stdlib.h>

enum { SLOT_COUNT = 1 << 18, REMEMBERED_ENTRIES = 200000, RECENT_COUNT = 1 << 13 };

struct stack_tables {
    struct slot {
        struct stack_entry entry;
        uint32_t id; /* 0: free */
    } slots[SLOT_COUNT];
    /* To compare a frame with the last one that looked like it is far cheaper than to look up each
     * of its strings. The texts are the writer's own copies. */
    struct recent {
        struct pmux_frame frame;
        uint32_t location; /* 0: free */
    } recent[RECENT_COUNT];
};

static size_t mix(uint64_t word)
{
    return (size_t)(word * 0x9e3779b97f4a7c15u >> 40);
}

static const char **text_of(struct pmux_frame *frame, const struct field *field)
{
    return (const char **)(void *)((char *)frame + field->offset);
}

static bool is_same_frame(struct pmux_frame *a, struct pmux_frame *b)
{
    const struct table *table = &profile_tables[TABLE_LOCATIONS];

    for (const struct field *field = table->fields; field < table->fields + table->field_count;
         field++) {
        const char *first = (const char *)a + field->offset,
                   *second = (const char *)b + field->offset;
        bool is_same;

        if (field->type == FIELD_TEXT) {
            first = *text_of(a, field);
            second = *text_of(b, field);
            is_same = first && second ? strcmp(first, second) == 0 : first == second;
        } else if (field->type == FIELD_U32) {
            is_same = memcmp(first, second, sizeof(uint32_t)) == 0;
        } else {
            is_same = memcmp(first, second, sizeof(uint64_t)) == 0;
        }
        if (!is_same)
            return false;
    }
    return true;
}

/* Also points the frame's texts at the writer's copies. */
static uint32_t add_location(struct stacks *stacks, struct writer *writer, struct pmux_frame *frame)
{
    const struct table *table = &profile_tables[TABLE_LOCATIONS];
    size_t known = stacks->locations.entries.count;
    uint64_t key[FIELD_LIMIT];
    uint32_t id;
    int index;

    for (size_t i = 0; i < table->field_count; i++) {
        key[i] = writer_field_bits(writer, &table->fields[i], frame);
        if (table->fields[i].type == FIELD_TEXT && key[i])
            *text_of(frame, &table->fields[i]) = writer->strings.entries.items[key[i] - 1].key;
    }
    index = map_add(&stacks->locations, key, table->field_count * sizeof *key);
    if (index < 0) {
        writer_fail_memory(writer);
        return 0;
    }
    id = stacks->forgotten_locations + (uint32_t)index + 1;
    if ((size_t)index == known)
        writer_insert(writer, TABLE_LOCATIONS, id, 0, frame, false);
    return id;
}

static uint32_t find_location(struct stacks *stacks, struct writer *writer,
                              struct pmux_frame *frame)
{
    struct recent *recent =
        &stacks->tables
             ->recent[mix(frame->address ^ (uintptr_t)frame->function << 8) % RECENT_COUNT];

    if (!recent->location || !is_same_frame(&recent->frame, frame)) {
        recent->location = add_location(stacks, writer, frame);
        recent->frame = *frame;
    }
    return recent->location;
}

static void forget(struct stacks *stacks)
{
    memset(stacks->tables, 0, sizeof *stacks->tables);
    stacks->forgotten_entries = stacks->entry_count;
    stacks->forgotten_locations += (uint32_t)stacks->locations.entries.count;
    map_free(&stacks->locations);
}

static uint32_t find_entry(struct stacks *stacks, struct writer *writer, struct stack_entry entry)
{
    size_t at = mix((uint64_t)entry.caller << 20 ^ entry.location);
    struct slot *slots = stacks->tables->slots;

    for (at %= SLOT_COUNT; slots[at].id; at = (at + 1) % SLOT_COUNT)
        if (slots[at].entry.caller == entry.caller && slots[at].entry.location == entry.location)
            return slots[at].id;
    slots[at] = (struct slot){entry, ++stacks->entry_count};
    writer_insert(writer, TABLE_STACKS, stacks->entry_count, 0, &entry, false);
    if (stacks->entry_count - stacks->forgotten_entries == REMEMBERED_ENTRIES)
        forget(stacks);
    return stacks->entry_count;
}

uint32_t stacks_add(struct stacks *stacks, struct writer *writer, const struct pmux_record *record)
{
    uint32_t stack = 0;

    if (record->frame_count && !stacks->tables &&
        !(stacks->tables = calloc(1, sizeof *stacks->tables))) {
        writer_fail_memory(writer);
        return 0;
    }
    for (uint32_t depth = record->frame_count; depth-- && !writer->failure;) {
        struct pmux_frame frame;

        stride_copy(&frame, sizeof frame, record->frames, record->frame_stride, depth);
        stack = find_entry(stacks, writer,
                           (struct stack_entry){stack, find_location(stacks, writer, &frame)});
    }
    return stack;
}

void stacks_free(struct stacks *stacks)
{
    free(stacks->tables);
    map_free(&stacks->locations);
}
