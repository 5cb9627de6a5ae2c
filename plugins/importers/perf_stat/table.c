#include "plugins/importers/perf_stat/table.h"

#include "lib/support/name.h"

#include <math.h>
#include <stdlib.h>

/* Text gives coverage without times, so it is told as a share of this. */
static const double NOMINAL_NS = 1e9;

static uint32_t number_after(const char *label, const char *mark)
{
    const char *found = strstr(label, mark);

    return found ? (uint32_t)strtoul(found + strlen(mark), NULL, 10) : 0;
}

/* JSON gives a CPU as its bare number. */
static struct pmux_row locate(const char *label)
{
    struct span text = {label, strlen(label)};
    const char *dash = strrchr(label, '-'), *core = strstr(label, "-C");
    struct pmux_row row = {.size = sizeof row};

    if (is_aggregate(text)) {
        row.flags = *label == 'S' ? PMUX_ROW_SOCKET : 0;
        row.socket = number_after(label, "S");
        if (core && is_digit(core[2])) {
            row.flags |= PMUX_ROW_CORE;
            row.core = number_after(label, "-C");
        }
    } else if (dash) {
        row.flags = PMUX_ROW_THREAD;
        row.pid = row.tid = number_after(dash, "-");
    } else if (*label) {
        row.flags = PMUX_ROW_CPU;
        row.cpu = number_after(label + strcspn(label, "0123456789"), "");
    }
    return row;
}

enum { KEY_SIZE = 2 * NAME_LIMIT + 1 };

/* "first\0second", in `key` if need be. Its text is NULL past the limit. */
static struct span pair_key(char key[KEY_SIZE], struct span first, struct span second)
{
    if (first.length > NAME_LIMIT || second.length > NAME_LIMIT)
        return (struct span){0};
    if (!second.length)
        return first.length ? first : (struct span){"", 0};
    if (first.length)
        memcpy(key, first.text, first.length);
    key[first.length] = '\0';
    memcpy(key + first.length + 1, second.text, second.length);
    return (struct span){key, first.length + 1 + second.length};
}

static int add_pair(struct map *map, struct span first, struct span second)
{
    char room[KEY_SIZE];
    struct span key = pair_key(room, first, second);

    return key.text ? map_add(map, key.text, key.length) : -E2BIG;
}

static int find_pair(const struct map *map, struct span first, struct span second)
{
    char room[KEY_SIZE];
    struct span key = pair_key(room, first, second);

    return key.text ? map_find(map, key.text, key.length) : -1;
}

static int add_place(struct table *table, const char *label)
{
    struct place place = {.row = locate(label)};
    struct pmux_record naming = {.size = sizeof naming,
                                 .kind = PMUX_RECORD_NAME,
                                 .pid = place.row.pid,
                                 .tid = place.row.tid};

    if (!ARRAY_PUSH(table->places, place))
        return -ENOMEM;
    if (!(place.row.flags & PMUX_ROW_THREAD))
        return 0;
    naming.name = arena_strndup(&table->arena, label, (size_t)(strrchr(label, '-') - label));
    return naming.name ? table->sink->record(table->sink, &naming) : -ENOMEM;
}

static int find_place(struct table *table, const struct line *line)
{
    int index = 0, rc;

    if (line->place.length || line->cgroup.length || !table->labels.entries.count ||
        table->labels.entries.items[0].length)
        index = add_pair(&table->labels, line->place, line->cgroup);
    if (index < 0 || index >= PLACE_LIMIT)
        return index < 0 ? index : -E2BIG;
    if ((size_t)index == table->places.count &&
        (rc = add_place(table, table->labels.entries.items[index].key)) < 0)
        return rc;

    struct place *place = &table->places.items[index];
    if (place->block <= table->block && !ARRAY_PUSH(table->occupied, index))
        return -ENOMEM;
    place->block = table->block + 1;
    return index;
}

static bool is_filled(const struct table *table, const struct place *place, int slot)
{
    return (size_t)slot < place->cells.count && place->cells.items[slot].block > table->block;
}

static bool is_clock(struct span event)
{
    return span_starts(event, "task-clock") || span_starts(event, "cpu-clock");
}

/* Before Linux 4.19, the clocks had no unit, and milliseconds with six decimals. */
static bool is_in_milliseconds(const struct line *line)
{
    return span_is(line->unit, "msec") ||
           (!line->unit.length && line->has_decimals && is_clock(line->event));
}

static struct perf_label label_of(struct table *table, const struct line *line)
{
    static const char suffix[] = "-msecs";
    struct span name = line->event;

    if (is_clock(name) && !memcmp(name.text + name.length - strlen(suffix), suffix, strlen(suffix)))
        name.length -= strlen(suffix);
    return perf_label_parse(&table->arena, name, line->pmu);
}

static int add_slot(struct table *table, const struct line *line, int name, int previous)
{
    const char *key = table->names.entries.items[name].key;
    struct slot slot = {
        .text = {key, line->event.length},
        .pmu = {key + line->event.length + 1, line->pmu.length},
        .event = previous >= 0 ? table->slots.items[previous].event : label_of(table, line),
        .is_figure = line->is_figure,
        .previous_copy = previous,
        .next_copy = -1,
        .running_ns = line->running_ns,
        .coverage = line->coverage,
    };

    if (span_is(line->unit, "msec") || is_clock(line->event))
        slot.unit = "ns";
    else if (line->unit.length)
        slot.unit = arena_strndup(&table->arena, line->unit.text, line->unit.length);
    if (slot.unit)
        slot.fractional = strcmp(slot.unit, "ns") != 0;
    else
        slot.fractional = line->outcome == COUNTED && !line->value.whole && !line->is_mean &&
                          !line->is_rounded && line->value.value > 0;
    if (table->slots.count == SLOT_LIMIT)
        return -E2BIG;
    if (table->arena.failed || !ARRAY_PUSH(table->slots, slot))
        return -ENOMEM;

    int index = (int)table->slots.count - 1;
    if (previous >= 0)
        table->slots.items[previous].next_copy = index;
    else if (!ARRAY_PUSH(table->first_copies, index))
        return -ENOMEM;
    return index;
}

/* The first copy of the line's event that this place has not had in this block. */
static int find_slot(struct table *table, const struct place *place, const struct line *line)
{
    if (table->count < table->order.count) {
        int likely = table->order.items[table->count];
        const struct slot *slot = &table->slots.items[likely];

        if (span_equal(slot->text, line->event) && span_equal(slot->pmu, line->pmu) &&
            !is_filled(table, place, likely) &&
            (slot->previous_copy < 0 || is_filled(table, place, slot->previous_copy)))
            return likely;
    }

    int name = add_pair(&table->names, line->event, line->pmu), previous = -1;
    if (name < 0)
        return name;

    int copy = (size_t)name < table->first_copies.count ? table->first_copies.items[name] : -1;
    for (size_t copies = 1; copy >= 0 && is_filled(table, place, copy); copies++) {
        if (copies == COPY_LIMIT)
            return -E2BIG;
        previous = copy;
        copy = table->slots.items[copy].next_copy;
    }
    return copy >= 0 ? copy : add_slot(table, line, name, previous);
}

static void set_times(struct pmux_reading *reading, uint64_t running_ns, double coverage)
{
    reading->enabled_ns = reading->running_ns = running_ns;
    if (coverage >= 100 || reading->status == PMUX_UNAVAILABLE)
        return;

    double share = fmax(coverage, 0.005) / 100;
    double running = running_ns ? (double)running_ns : round(NOMINAL_NS * share);
    reading->running_ns = running_ns ? running_ns : (uint64_t)running;
    reading->enabled_ns = (uint64_t)fmin(round(running / share), 0x1p63);
}

static bool has_other_unit(const struct slot *slot, const struct line *line)
{
    const char *unit = or_empty(slot->unit);

    return line->unit.length && !span_is(line->unit, unit) &&
           !(span_is(line->unit, "msec") && !strcmp(unit, "ns"));
}

static struct pmux_reading read_count(const struct slot *slot, const struct line *line)
{
    struct pmux_reading reading = {.status = PMUX_MEASURED};
    bool milliseconds = slot->unit && is_in_milliseconds(line);
    double scaled = line->value.value * (milliseconds ? 1e6 : 1);

    if (line->outcome != COUNTED)
        return (struct pmux_reading){.reason = line->outcome == NOT_COUNTED
                                                   ? "perf printed <not counted>"
                                                   : "perf printed <not supported>"};
    if (has_other_unit(slot, line))
        return (struct pmux_reading){.reason = "the capture has it in an unexpected unit"};
    if (scaled < 0 && !line->is_figure)
        return (struct pmux_reading){.reason = "the capture has a negative count"};
    if (line->is_figure || line->is_rounded)
        reading = (struct pmux_reading){.status = PMUX_ESTIMATED,
                                        .reason = line->is_figure ? "computed by perf"
                                                                  : "rounded by a spreadsheet"};
    if (slot->fractional)
        reading.value.f64 = scaled;
    else if (line->value.whole && !milliseconds)
        reading.value.u64 = line->value.count;
    else if (scaled < 0x1p64)
        reading.value.u64 = (uint64_t)round(scaled);
    else
        return (struct pmux_reading){.reason = "the count does not fit in 64 bits"};
    set_times(&reading, line->running_ns, line->coverage);
    return reading;
}

static int note_metric(struct table *table, struct span comment)
{
    if ((size_t)table->last_slot < table->declared)
        return 0;

    struct slot *slot = &table->slots.items[table->last_slot];
    struct span name = metric_in_comment(comment);
    const char *known = or_empty(slot->metrics);
    if (!name.length || strlen(known) + name.length > SERVES_LIMIT)
        return 0;
    for (const char *at = known; *at; at += strspn(at, ",")) {
        struct span earlier = {at, strcspn(at, ",")};

        if (span_equal(earlier, name))
            return 0;
        at += earlier.length;
    }
    slot->metrics = arena_printf(&table->arena, "%s%s%.*s", known, *known ? "," : "",
                                 (int)name.length, name.text);
    return slot->metrics ? 0 : -ENOMEM;
}

int table_add(struct table *table, const struct line *line)
{
    int where = find_place(table, line);

    if (where < 0)
        return where;

    struct place *place = &table->places.items[where];
    int slot = find_slot(table, place, line);
    if (slot < 0)
        return slot;
    if ((size_t)slot >= place->cells.count)
        table->cell_count += (size_t)slot + 1 - place->cells.count;
    if (table->cell_count > CELL_LIMIT)
        return -E2BIG;
    if (!ARRAY_EXTEND(place->cells, (size_t)slot + 1) ||
        !ARRAY_EXTEND(table->order, table->count + 1))
        return -ENOMEM;

    struct cell *cell = &place->cells.items[slot];
    bool is_newcomer = table->block > table->first_block && cell->block <= table->first_block &&
                       !(place->row.flags & PMUX_ROW_THREAD) && !line->is_figure;
    *cell = (struct cell){read_count(&table->slots.items[slot], line), table->block + 1};
    if (is_newcomer && cell->reading.status == PMUX_MEASURED) {
        cell->reading.status = PMUX_ESTIMATED;
        cell->reading.reason = "its line is missing from earlier intervals";
    }
    table->order.items[table->count++] = slot;
    if (line->is_figure) {
        table->figure_count++;
        return ARRAY_PUSH(table->uncovered, (struct uncovered){where, slot}) ? 0 : -ENOMEM;
    }
    table->uncovered.count = 0;
    table->last_slot = slot;
    table->last_place = where;
    if (has_other_unit(&table->slots.items[slot], line))
        return TABLE_OTHER_UNIT;

    int rc = note_metric(table, line->comment);
    return rc == 0 && is_newcomer ? TABLE_NEWCOMER : rc;
}

int table_occupy(struct table *table)
{
    int rc = find_place(table, &(struct line){0});

    return rc < 0 ? rc : 0;
}

int table_annotate(struct table *table, const struct line *line)
{
    if (table->count == table->figure_count)
        return 0;
    if (line->coverage < 100) {
        struct place *place = &table->places.items[table->last_place];

        set_times(&place->cells.items[table->last_slot].reading, 0, line->coverage);
        table->slots.items[table->last_slot].coverage = line->coverage;
    }
    return note_metric(table, line->comment);
}

void table_cover_figures(struct table *table, double coverage)
{
    FOR_EACH (figure, table->uncovered)
        set_times(&table->places.items[figure->place].cells.items[figure->slot].reading, 0,
                  coverage);
    table->uncovered.count = 0;
}

/* On a machine with one core PMU, events that name it and events that do not share a device. */
static void find_only_pmu(struct table *table)
{
    FOR_EACH (slot, table->slots) {
        const char *device = slot->event.device;

        if (!slot->event.on_cpu || !strcmp(device, "cpu"))
            continue;
        if (!strncmp(device, "cpu_", 4) ||
            (table->only_pmu && strcmp(table->only_pmu, device) != 0)) {
            table->only_pmu = NULL;
            return;
        }
        table->only_pmu = device;
    }
}

/* Where the model is not known, configs/common/perf-topdown.yaml makes a tree of what there is. */
static int declare_device(struct table *table, const struct slot *slot)
{
    bool has_tree = slot->is_figure || !strncmp(slot->event.name, "topdown-retiring", 16);
    struct pmux_device device = {.size = sizeof device,
                                 .kind = PMUX_DEVICE_CPU,
                                 .name = slot->event.device,
                                 .id = table->cpu_id};
    size_t known = table->devices.entries.count;
    int rc = map_add_text(&table->devices, device.name);

    table->has_tree |= has_tree;
    if (has_tree && !device.id)
        device.id = table->figures_id;
    return rc >= 0 && (has_tree || (size_t)rc == known) ? table->sink->device(table->sink, &device)
                                                        : rc;
}

static int declare_slot(struct table *table, struct slot *slot)
{
    struct pmux_counter counter = {.size = sizeof counter,
                                   .type = slot->fractional ? PMUX_TYPE_F64 : PMUX_TYPE_U64,
                                   .kind = slot->is_figure ? PMUX_KIND_GAUGE : PMUX_KIND_CUMULATIVE,
                                   .flags = PMUX_COUNTER_SCALED |
                                            (slot->is_figure ? PMUX_COUNTER_DERIVED : 0),
                                   .name = slot->event.name,
                                   .unit = slot->unit,
                                   .modifiers = slot->event.modifiers};
    struct pmux_series series = {.size = sizeof series,
                                 .group = slot->group,
                                 .device = slot->event.device,
                                 .counter = &counter,
                                 .serves = slot->serves};
    int rc = slot->event.on_cpu ? declare_device(table, slot) : 0;

    if (rc >= 0)
        rc = table->sink->series(table->sink, &series);
    slot->series = (uint32_t)rc;
    return rc < 0 ? rc : 0;
}

static int declare_new_slots(struct table *table)
{
    if (table->declared == table->slots.count)
        return 0;
    if (table->declared == 0)
        find_only_pmu(table);
    for (size_t i = table->declared; table->only_pmu && i < table->slots.count; i++)
        if (!strcmp(table->slots.items[i].event.device, table->only_pmu))
            table->slots.items[i].event.device = "cpu";

    int rc = infer_groups(table);
    while (rc == 0 && table->declared < table->slots.count)
        rc = declare_slot(table, &table->slots.items[table->declared++]);
    return rc;
}

static int send_row(struct table *table, const struct place *place, const struct pmux_row *span)
{
    struct pmux_row row = place->row;
    /* perf leaves out the threads that counted nothing, and another run may have other events. */
    bool expects_all = (span->flags & PMUX_ROW_INTERVAL) && !(row.flags & PMUX_ROW_THREAD);

    if (!ARRAY_RESERVE(table->readings, place->cells.count))
        return -ENOMEM;
    for (size_t i = 0; i < place->cells.count; i++) {
        const struct cell *cell = &place->cells.items[i];
        struct pmux_reading *reading = &table->readings.items[row.reading_count];

        if (cell->block > table->block && table->slots.items[i].event.is_blind)
            *reading = (struct pmux_reading){
                .reason = "it happens only in the kernel, which perf was not allowed to count"};
        else if (cell->block > table->block)
            *reading = cell->reading;
        else if (cell->block > table->first_block && expects_all)
            *reading = (struct pmux_reading){.reason = "its line is missing from the capture"};
        else
            continue;
        reading->series = table->slots.items[i].series;
        row.reading_count++;
    }
    row.flags |= span->flags;
    row.run = span->run;
    row.time_ns = span->time_ns;
    row.duration_ns = span->duration_ns;
    row.readings = table->readings.items;
    row.reading_stride = sizeof *row.readings;
    return row.flags & PMUX_ROW_INTERVAL ? table->sink->row(table->sink, &row)
                                         : runs_hold(&table->runs, &row);
}

/* With it, the core can tell which CPUs share a core. */
static int count_cpus(const struct table *table)
{
    uint32_t count = 0, highest = 0;

    FOR_EACH (place, table->places)
        if (place->row.flags & PMUX_ROW_CPU) {
            count++;
            highest = place->row.cpu > highest ? place->row.cpu : highest;
        }
    return count == highest + 1 ? table->sink->constant(table->sink, "", "captured_cpus", count)
                                : 0;
}

int table_flush(struct table *table, const struct pmux_row *span)
{
    int rc = declare_new_slots(table);

    if (rc >= 0 && table->block == 0)
        rc = count_cpus(table);
    for (size_t i = 0; i < table->occupied.count && rc >= 0; i++)
        rc = send_row(table, &table->places.items[table->occupied.items[i]], span);
    table_skip(table);
    return rc < 0 ? rc : 0;
}

void table_skip(struct table *table)
{
    table->block++;
    table->count = table->figure_count = table->occupied.count = table->uncovered.count = 0;
}

bool table_has(const struct table *table, struct span event)
{
    int name = map_find(&table->names, event.text, event.length);

    for (size_t i = 0; name >= 0 && i < table->occupied.count; i++)
        if (is_filled(table, &table->places.items[table->occupied.items[i]],
                      table->first_copies.items[name]))
            return true;
    return false;
}

bool table_repeats(const struct table *table, const struct line *line)
{
    int name = find_pair(&table->names, line->event, line->pmu);
    int place = name < 0 ? -1 : find_pair(&table->labels, line->place, line->cgroup);

    return place >= 0 &&
           is_filled(table, &table->places.items[place], table->first_copies.items[name]);
}

void table_free(struct table *table)
{
    FOR_EACH (place, table->places)
        free(place->cells.items);
    free(table->slots.items);
    free(table->first_copies.items);
    free(table->places.items);
    free(table->order.items);
    free(table->occupied.items);
    free(table->uncovered.items);
    free(table->readings.items);
    map_free(&table->names);
    map_free(&table->labels);
    map_free(&table->devices);
    arena_free(&table->arena);
    runs_free(&table->runs);
}
