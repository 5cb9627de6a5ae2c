#include "plugins/stages/symbols/lines.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int by_address(const void *left, const void *right)
{
    const struct unit_range *a = left, *b = right;

    return (a->begin > b->begin) - (a->begin < b->begin);
}

/* libdw's own search needs .debug_aranges, which clang does not write. */
static bool read_ranges(struct lines *lines, Dwfl_Module *module)
{
    Dwarf_Die *unit = NULL;

    lines->read = true;
    while ((unit = dwfl_module_nextcu(module, unit, &lines->bias))) {
        Dwarf_Addr base, begin, end;

        /* Code that the linker dropped is left at address 0. */
        for (ptrdiff_t at = 0; (at = dwarf_ranges(unit, at, &base, &begin, &end)) > 0;)
            if (begin > 1 && begin < end &&
                !ARRAY_PUSH(lines->ranges, (struct unit_range){begin, end, unit}))
                return false;
    }
    if (lines->ranges.count)
        qsort(lines->ranges.items, lines->ranges.count, sizeof *lines->ranges.items, by_address);
    return true;
}

static int compare_address(const void *key, const void *item)
{
    const struct unit_range *range = item;
    uint64_t address = *(const uint64_t *)key;

    return (address >= range->end) - (address < range->begin);
}

bool lines_find(struct lines *lines, Dwfl_Module *module, uint64_t address, const char **source)
{
    const struct unit_range *range;
    const char *file, *slash;
    char text[NAME_MAX + 16];
    Dwarf_Line *line;
    int number;

    *source = NULL;
    if (!lines->read && !read_ranges(lines, module))
        return false;
    if (!lines->ranges.count)
        return true;
    address -= lines->bias;
    range =
        bsearch(&address, lines->ranges.items, lines->ranges.count, sizeof *range, compare_address);
    line = range ? dwarf_getsrc_die(range->unit, address) : NULL;
    file = line ? dwarf_linesrc(line, NULL, NULL) : NULL;
    if (!file || dwarf_lineno(line, &number) != 0 || number <= 0)
        return true;
    slash = strrchr(file, '/');
    snprintf(text, sizeof text, "%.*s:%d", NAME_MAX, slash ? slash + 1 : file, number);
    *source = map_intern(&lines->texts, text);
    return *source != NULL;
}

void lines_free(struct lines *lines)
{
    free(lines->ranges.items);
    map_free(&lines->texts);
}
