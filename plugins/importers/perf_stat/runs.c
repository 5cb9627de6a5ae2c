#include "plugins/importers/perf_stat/runs.h"

#include <stdlib.h>
#include <string.h>

int runs_hold(struct runs *runs, const struct pmux_row *row)
{
    size_t count = runs->readings.count;

    if (count + row->reading_count > HELD_READING_LIMIT)
        return -E2BIG;
    if (!ARRAY_EXTEND(runs->readings, count + row->reading_count) || !ARRAY_PUSH(runs->rows, *row))
        return -ENOMEM;
    for (size_t i = 0; i < row->reading_count; i++)
        runs->readings.items[count + i] = row->readings[i];
    return 0;
}

int runs_close(struct runs *runs, const char *command, size_t line)
{
    int number = map_add_text(&runs->commands, command);

    return number >= 0 &&
                   ARRAY_PUSH(runs->list, (struct run){line, runs->rows.count, (uint32_t)number})
               ? 0
               : -ENOMEM;
}

struct command {
    uint32_t runs, timed_runs, sent;
};

/* In how many of one command's runs a series was read. */
struct presence {
    uint32_t runs;
    const struct run *latest;
};

struct census {
    struct command *commands;
    struct map keys; /* a command and a series */
    ARRAY_OF(struct presence) presences;
};

static struct presence *find_presence(struct census *census, const struct run *run,
                                      const struct pmux_reading *reading)
{
    uint32_t key[] = {run->command, reading->series};
    int index = map_add(&census->keys, key, sizeof key);

    return index >= 0 && ARRAY_EXTEND(census->presences, (size_t)index + 1)
               ? &census->presences.items[index]
               : NULL;
}

static int take_census(const struct runs *runs, struct census *census)
{
    const struct pmux_reading *reading = runs->readings.items;
    const struct pmux_row *row = runs->rows.items;

    FOR_EACH (run, runs->list) {
        census->commands[run->command].runs++;
        census->commands[run->command].timed_runs += row->duration_ns != 0;
        for (; row < runs->rows.items + run->end; row++)
            for (uint32_t i = 0; i < row->reading_count; i++) {
                struct presence *presence = find_presence(census, run, reading++);

                if (!presence)
                    return -ENOMEM;
                presence->runs += presence->latest != run;
                presence->latest = run;
            }
    }
    return 0;
}

/* A mean over some runs, set against a mean over others, is no measurement. */
static void mark_partial(struct census *census, const struct run *run, struct pmux_reading *reading)
{
    const struct presence *presence = find_presence(census, run, reading);

    if (presence && presence->runs < census->commands[run->command].runs &&
        reading->status == PMUX_MEASURED) {
        reading->status = PMUX_ESTIMATED;
        reading->reason = "not counted in every run";
    }
}

static int send_rows(struct runs *runs, struct census *census, uint32_t first_run, const char *path,
                     const struct pmux_sink *sink)
{
    struct pmux_reading *readings = runs->readings.items;
    struct pmux_row *row = runs->rows.items;
    struct ledger untimed = {0};
    int rc = 0;

    FOR_EACH (run, runs->list) {
        struct command *command = &census->commands[run->command];
        const char *name = runs->commands.entries.items[run->command].key;

        if (command->timed_runs && !row->duration_ns)
            ledger_add_number(&untimed, path, run->line);
        for (; row < runs->rows.items + run->end && rc >= 0; row++) {
            row->readings = readings;
            for (uint32_t i = 0; i < row->reading_count; i++)
                mark_partial(census, run, readings++);
            row->run = first_run + command->sent;
            if (command->timed_runs < command->runs)
                row->duration_ns = 0;
            if (runs->commands.entries.count > 1)
                row->command = *name ? name : PMUX_UNKNOWN;
            rc = sink->row(sink, row);
        }
        if (rc < 0)
            return rc;
        command->sent++;
    }
    return ledger_report(&untimed, sink, PMUX_LEVEL_WARNING,
                         "this run has no elapsed time, so that of the command's other runs is "
                         "left out too");
}

int runs_send(struct runs *runs, uint32_t first_run, const char *path, const struct pmux_sink *sink)
{
    struct census census = {.commands =
                                calloc(runs->commands.entries.count + 1, sizeof(struct command))};
    int rc = census.commands ? take_census(runs, &census) : -ENOMEM;

    if (rc == 0)
        rc = send_rows(runs, &census, first_run, path, sink);
    free(census.commands);
    free(census.presences.items);
    map_free(&census.keys);
    return rc;
}

void runs_free(struct runs *runs)
{
    free(runs->list.items);
    free(runs->rows.items);
    free(runs->readings.items);
    map_free(&runs->commands);
}
