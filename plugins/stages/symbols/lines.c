#include "plugins/stages/symbols/lines.h"

#include "lib/demangle/demangle.h"

#include <dwarf.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int by_address(const void *left, const void *right)
{
    const struct die_range *a = left, *b = right;

    return (a->begin > b->begin) - (a->begin < b->begin);
}

static void sort_ranges(range_array *ranges)
{
    if (ranges->count)
        qsort(ranges->items, ranges->count, sizeof *ranges->items, by_address);
}

static int compare_address(const void *key, const void *item)
{
    const struct die_range *range = item;
    uint64_t address = *(const uint64_t *)key;

    return (address >= range->end) - (address < range->begin);
}

static struct die_range *find_range(const range_array *ranges, uint64_t address)
{
    if (!ranges->count)
        return NULL;
    return bsearch(&address, ranges->items, ranges->count, sizeof *ranges->items, compare_address);
}

/* Code that the linker dropped is left at address 0. */
static bool add_ranges(range_array *ranges, Dwarf_Die *die, size_t unit)
{
    Dwarf_Addr base, begin, end;

    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &begin, &end)) > 0;)
        if (begin > 1 && begin < end &&
            !ARRAY_PUSH(*ranges, (struct die_range){begin, end, *die, unit}))
            return false;
    return true;
}

/* libdw's own search needs .debug_aranges, which clang does not write. */
static bool read_units(struct lines *lines, Dwfl_Module *module)
{
    Dwarf_Die *unit = NULL;

    lines->read = true;
    while ((unit = dwfl_module_nextcu(module, unit, &lines->bias)))
        if (!ARRAY_PUSH(lines->units, (struct unit){0}) ||
            !add_ranges(&lines->ranges, unit, lines->units.count - 1))
            return false;
    sort_ranges(&lines->ranges);
    return true;
}

/* A function may be defined in a namespace, a class, a module or another function. */
static bool add_functions(range_array *functions, Dwarf_Die *parent, int depth)
{
    Dwarf_Die child;

    if (depth == INLINE_LIMIT || dwarf_child(parent, &child) != 0)
        return true;
    do {
        int tag = dwarf_tag(&child);

        if (tag == DW_TAG_subprogram && !add_ranges(functions, &child, 0))
            return false;
        if (tag != DW_TAG_inlined_subroutine && !add_functions(functions, &child, depth + 1))
            return false;
    } while (dwarf_siblingof(&child, &child) == 0);
    return true;
}

/* libdw's dwarf_getscopes would walk the whole unit for each address. */
static bool read_functions(struct unit *unit, Dwarf_Die *die)
{
    Dwarf_Die split;
    uint8_t type;

    unit->read = true;
    if (dwarf_cu_info(die->cu, NULL, &type, NULL, &split, NULL, NULL, NULL) == 0 &&
        type == DW_UT_skeleton && split.addr)
        die = &split;
    if (!add_functions(&unit->functions, die, 0))
        return false;
    sort_ranges(&unit->functions);
    return true;
}

static bool enter_scope(Dwarf_Die *scope, uint64_t address)
{
    Dwarf_Die child;

    if (dwarf_child(scope, &child) != 0)
        return false;
    do {
        int tag = dwarf_tag(&child);

        if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) &&
            dwarf_haspc(&child, address) > 0) {
            *scope = child;
            return true;
        }
    } while (dwarf_siblingof(&child, &child) == 0);
    return false;
}

/* The calls that were inlined at an address, outermost first. */
static size_t find_calls(const struct unit *unit, uint64_t address, Dwarf_Die calls[INLINE_LIMIT])
{
    const struct die_range *function = find_range(&unit->functions, address);
    size_t count = 0;
    Dwarf_Die scope;

    if (!function)
        return 0;
    for (scope = function->die; count < INLINE_LIMIT && enter_scope(&scope, address);)
        if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine)
            calls[count++] = scope;
    return count;
}

static const char *text_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;

    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static bool set_source(struct lines *lines, Dwarf_Die *unit, const char *file, uint64_t number,
                       struct pmux_frame *frame)
{
    const char *folder = text_of(unit, DW_AT_comp_dir), *slash;
    char text[PATH_MAX];

    if (!file || !number || number > INT_MAX)
        return true;
    slash = strrchr(file, '/');
    snprintf(text, sizeof text, "%.*s:%d", NAME_MAX, slash ? slash + 1 : file, (int)number);
    frame->source = map_intern(&lines->texts, text);
    if (file[0] != '/' && folder && folder[0] == '/') {
        snprintf(text, sizeof text, "%s/%s", folder, file);
        file = text;
    }
    frame->path = map_intern(&lines->texts, file);
    return frame->source && frame->path;
}

static bool set_call_source(struct lines *lines, Dwarf_Die *call, struct pmux_frame *caller)
{
    Dwarf_Attribute attribute;
    Dwarf_Word file, number;
    Dwarf_Files *files;
    Dwarf_Die unit;

    if (dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute), &file) != 0 ||
        dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &number) != 0 ||
        !dwarf_diecu(call, &unit, NULL, NULL) || dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return true;
    return set_source(lines, &unit, dwarf_filesrc(files, file, NULL, NULL), number, caller);
}

static const char *name_call(struct lines *lines, Dwarf_Die *call)
{
    const char *symbol = text_of(call, DW_AT_linkage_name);
    int number = -1;

    if (!symbol || symbol[0] != '_' || (symbol[1] != 'Z' && symbol[1] != 'R'))
        symbol = text_of(call, DW_AT_name);
    if (ARRAY_EXTEND(lines->names, lines->symbols.entries.count + 1))
        number = map_add_text(&lines->symbols, symbol ? symbol : PMUX_UNKNOWN);
    if (number < 0)
        return NULL;
    if (!lines->names.items[number])
        lines->names.items[number] =
            demangle(&lines->memory, lines->symbols.entries.items[number].key);
    return lines->names.items[number];
}

size_t lines_find(struct lines *lines, Dwfl_Module *module, uint64_t address,
                  struct pmux_frame frames[INLINE_LIMIT + 1])
{
    Dwarf_Die calls[INLINE_LIMIT];
    struct die_range *range;
    struct unit *unit;
    Dwarf_Line *line;
    size_t count;
    int number = 0;

    frames[0] = (struct pmux_frame){0};
    if (!lines->read && !read_units(lines, module))
        return 0;
    address -= lines->bias;
    if (!(range = find_range(&lines->ranges, address)))
        return 1;
    unit = &lines->units.items[range->unit];
    if (!unit->read && !read_functions(unit, &range->die))
        return 0;
    line = dwarf_getsrc_die(&range->die, address);
    if (line && dwarf_lineno(line, &number) == 0 &&
        !set_source(lines, &range->die, dwarf_linesrc(line, NULL, NULL), (uint64_t)number, frames))
        return 0;
    count = find_calls(unit, address, calls);
    for (size_t i = 0; i < count; i++) {
        Dwarf_Die *call = &calls[count - 1 - i];

        frames[i].flags = PMUX_FRAME_INLINED;
        frames[i + 1] = (struct pmux_frame){0};
        if (!(frames[i].function = name_call(lines, call)) ||
            !set_call_source(lines, call, &frames[i + 1]))
            return 0;
    }
    return count + 1;
}

void lines_free(struct lines *lines)
{
    FOR_EACH (unit, lines->units)
        free(unit->functions.items);
    free(lines->units.items);
    free(lines->ranges.items);
    free(lines->names.items);
    map_free(&lines->texts);
    map_free(&lines->symbols);
    arena_free(&lines->memory);
}
