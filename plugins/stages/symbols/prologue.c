/* Of a blocked thread, /proc gives no frame pointer. A function whose rule needs it has put it
 * above the registers that it pushed and the room that it made, which its first instructions show.
 */
#include "plugins/stages/symbols/module.h"

#include <string.h>
#include <unistd.h>

enum { PROLOGUE_BYTES = 64, NOT_KNOWN = -1 };

static size_t read_prologue(const struct site *site, uint8_t code[PROLOGUE_BYTES])
{
    const struct module *module = site->module;
    const struct function *function = module_function(site);
    char path[LOCATED_PATH_SIZE];
    ssize_t length = 0;
    int descriptor;

    if (!function ||
        (descriptor = locate_file(module->origin, &module->identity, &module->mapper, path)) < 0)
        return 0;
    FOR_EACH (segment, module->segments)
        if (function->begin - segment->address < segment->size)
            length = pread(descriptor, code, PROLOGUE_BYTES,
                           (off_t)(function->begin - segment->address + segment->offset));
    close(descriptor);
    if (length > 0 && (uint64_t)length > site->address - function->begin)
        return site->address - function->begin;
    return length > 0 ? (size_t)length : 0;
}

/* sub $ROOM, %rsp in its two lengths, and add $-128, %rsp. */
static int32_t find_room(const uint8_t *code, size_t size)
{
    int32_t room;

    for (size_t at = 0; at + 4 <= size; at++) {
        if (memcmp(code + at, "\x48\x83\xec", 3) == 0 ||
            memcmp(code + at, "\x48\x83\xc4\x80", 4) == 0)
            return code[at + 3];
        if (at + 7 <= size && memcmp(code + at, "\x48\x81\xec", 3) == 0) {
            memcpy(&room, code + at + 3, sizeof room);
            return room;
        }
    }
    return 0;
}

bool prologue_frame_size(struct site *site, uint64_t *size)
{
    uint8_t code[PROLOGUE_BYTES];
    int64_t lowest = -16;
    size_t length;

    if (!site->frame_size) {
        for (size_t i = 0; i < site->rule->saved_count; i++)
            if (site->rule->saved[i].offset < lowest)
                lowest = site->rule->saved[i].offset;
        length = read_prologue(site, code);
        site->frame_size = length ? find_room(code, length) - lowest : NOT_KNOWN;
    }
    *size = (uint64_t)site->frame_size;
    return site->frame_size > 0;
}
