/* Runs a layout's program over rows, and fills their cells. */
#include "core/analysis/layout.h"

#include <stdlib.h>

static void load_row(const struct program *program, const struct values *values, size_t row)
{
    FOR_EACH (input, program->inputs) {
        struct value value = values_at(values, (int)input->input);
        struct column column = program_column(program, input->slot);

        column.values[row] = value.number;
        column.qualities[row] = value.quality;
    }
}

/* ---- mean_of() and the like ---- */

struct gathered {
    ARRAY_OF(double) numbers;
    quality worst, lack;
};

struct across_walk {
    const struct members *members;
    const struct program *program;
    struct gathered *gathered; /* for each of the program's acrosses */
    struct values member;
    size_t loaded;
    uint32_t depth;
    bool failed;
};

static void gather(struct across_walk *walk)
{
    const struct program *program = walk->program;

    program_run(program, walk->loaded, true);
    for (size_t i = 0; i < program->acrosses.count; i++) {
        struct column operand = program_column(program, program->acrosses.items[i].operand);
        struct gathered *gathered = &walk->gathered[i];

        for (size_t row = 0; row < walk->loaded && program->acrosses.items[i].depth == walk->depth;
             row++) {
            quality word = operand.qualities[row];

            if (!quality_has_value(word)) {
                gathered->lack = word < gathered->lack ? word : gathered->lack;
                continue;
            }
            gathered->worst = quality_worst(gathered->worst, word);
            walk->failed |= !ARRAY_PUSH(gathered->numbers, operand.values[row]);
        }
    }
    walk->loaded = 0;
}

static void load_member(struct across_walk *walk, const struct member *member)
{
    const struct member_value *kept = &walk->members->values.items[member->first_value];

    for (size_t i = 0; i < member->value_count; i++)
        walk->member.items[kept[i].series] = value_of_number(kept[i].number, kept[i].quality);
    load_row(walk->program, &walk->member, walk->loaded++);
    for (size_t i = 0; i < member->value_count; i++)
        walk->member.items[kept[i].series].present = false;
    if (walk->loaded == PROGRAM_ROWS)
        gather(walk);
}

static void visit_members(struct across_walk *walk, const struct membership *members)
{
    const struct members *kept = walk->members;

    for (size_t at = members->kernel ? members->kernel->last_member : kept->all.count; at;) {
        const struct member *member = &kept->all.items[at - 1];

        if ((members->part == ANY || (uint32_t)members->part == member->tally->part) &&
            (members->run == ANY || (uint32_t)members->run == member->tally->run))
            load_member(walk, member);
        at = members->kernel ? member->earlier : at - 1;
    }
    gather(walk);
}

static void combine(const struct program *program, const struct program_across *across,
                    struct gathered *gathered)
{
    struct column column = program_column(program, across->slot);
    quality word = gathered->worst;
    double result = 0;

    if (!gathered->numbers.count)
        word = gathered->lack;
    else if (!op_across(across->how, across->quantile, gathered->numbers.items,
                        gathered->numbers.count, &result))
        word = QUALITY_FAILED | REASON_TOO_FEW;
    for (size_t row = 0; row < PROGRAM_ROWS; row++) {
        column.values[row] = result;
        column.qualities[row] = word;
    }
}

/* One walk over the dispatches for each depth of nesting. */
static int cross(const struct layout *layout, const struct members *kept,
                 const struct membership *members)
{
    struct manifest *manifest = layout->metrics->manifest;
    const struct program *program = &layout->program;
    size_t count = program->acrosses.count, done = 0;
    struct across_walk walk = {kept, program, .gathered = calloc(count, sizeof(struct gathered))};

    walk.failed = !walk.gathered || !ARRAY_EXTEND(walk.member, manifest->table.series.count);
    for (size_t i = 0; i < count && !walk.failed; i++)
        walk.gathered[i].lack = QUALITY_ABSENT;
    for (walk.depth = 1; done < count && !walk.failed; walk.depth++) {
        visit_members(&walk, members);
        for (size_t i = 0; i < count; i++)
            if (program->acrosses.items[i].depth == walk.depth) {
                combine(program, &program->acrosses.items[i], &walk.gathered[i]);
                done++;
            }
    }
    for (size_t i = 0; i < count && walk.gathered; i++)
        free(walk.gathered[i].numbers.items);
    free(walk.gathered);
    free(walk.member.items);
    return walk.failed ? manifest_no_memory(manifest) : 0;
}

/* ---- Cells ---- */

static inline struct pmux_cell make_cell(const struct manifest *manifest, struct value value)
{
    struct pmux_cell cell = {.value = value.number + 0.0, /* no negative zero */
                             .count = value.count,
                             .status = PMUX_MEASURED,
                             .flags = value.whole ? PMUX_CELL_WHOLE : 0};

    if (value.quality == QUALITY_MEASURED)
        return cell;
    if (!quality_has_value(value.quality))
        cell = (struct pmux_cell){.flags = value.quality >= QUALITY_ABSENT ? PMUX_CELL_ABSENT : 0};
    cell.status = (uint16_t)quality_status(value.quality);
    cell.coverage = quality_coverage(value.quality);
    cell.reason = quality_reason(&manifest->reasons, value.quality);
    return cell;
}

static struct pmux_cell metric_cell(const struct manifest *manifest, const struct layout *layout,
                                    const struct recipe *recipe, size_t row)
{
    const struct program *program = &layout->program;
    struct column result = program_column(program, program->outputs[recipe->output]);
    struct column over = program_column(program, program->outputs[recipe->threshold]);
    const struct metric *metric = recipe->chosen->instance.metric;
    struct pmux_cell cell =
        make_cell(manifest, value_of_number(result.values[row], result.qualities[row]));

    if (cell.status != PMUX_UNAVAILABLE && (recipe->chosen->level || metric->threshold) &&
        quality_has_value(over.qualities[row]) && over.values[row] != 0)
        cell.flags |= PMUX_CELL_OVER;
    return cell;
}

static void fill_row(const struct manifest *manifest, const struct layout *layout,
                     const struct row *row, size_t loaded, struct pmux_cell *cells)
{
    const struct counter *counters = manifest->table.counters.items;
    struct pmux_cell *cell = cells;

    FOR_EACH (recipe, layout->recipes) {
        if (row->device != HOST_DEVICE && recipe->device != row->device &&
            manifest->devices.items[recipe->device].has_dispatch)
            *cell++ = (struct pmux_cell){.flags = PMUX_CELL_ABSENT};
        else if (recipe->chosen)
            *cell++ = metric_cell(manifest, layout, recipe, loaded);
        else if (recipe->unavailable)
            *cell++ = make_cell(manifest, value_of_number(0, recipe->unavailable));
        else
            *cell++ = make_cell(
                manifest, values_of_copy(&row->values,
                                         &counters[recipe->counter].copies.items[recipe->copy]));
    }
    marks_apply(layout, cells);
    for (size_t i = 0; row->too_few_samples && i < layout->recipes.count; i++)
        cells[i].flags &= (uint16_t) ~(PMUX_CELL_ON_PATH | PMUX_CELL_BOTTLENECK);
}

int layout_evaluate(const struct layout *layout, const struct members *members,
                    const struct row *rows, size_t count, struct pmux_cell *cells)
{
    const struct manifest *manifest = layout->metrics->manifest;
    const struct program *program = &layout->program;

    for (size_t first = 0, batch; first < count; first += batch) {
        bool crosses = program->acrosses.count && rows[first].members.applies;
        int rc = crosses ? cross(layout, members, &rows[first].members) : 0;

        if (rc < 0)
            return rc;
        batch = count - first < PROGRAM_ROWS ? count - first : PROGRAM_ROWS;
        if (crosses)
            batch = 1;
        for (size_t i = 0; i < batch; i++)
            load_row(program, &rows[first + i].values, i);
        program_run(program, batch, crosses);
        for (size_t i = 0; i < batch; i++)
            fill_row(manifest, layout, &rows[first + i], i,
                     cells + (first + i) * layout->recipes.count);
    }
    return 0;
}
