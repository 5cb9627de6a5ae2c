#include "tests/backends/x86/plan.h"

#include <stdlib.h>

static const char *next_field(const char **at)
{
    bool is_quoted = **at == '"';
    size_t length = strcspn(*at + is_quoted, is_quoted ? "\"" : ",\n");
    const char *field = text("%.*s", (int)length, *at + is_quoted);

    *at += length + (is_quoted ? 2 : 0);
    *at += **at == ',';
    return field;
}

struct listed_plan plan_of(const char *options)
{
    static ARRAY_OF(struct planned) rows;
    const char *at = run_ok("pmux plan --format csv %s", options);

    rows.count = 0;
    cr_assert_eq(strncmp(at, "pass,group,device,name,encoding", 31), 0, "%s", at);
    while ((at = strchr(at, '\n')) && *++at) {
        struct planned row;

        next_field(&at);
        row.group = (unsigned)strtoul(next_field(&at), NULL, 10);
        row.device = next_field(&at);
        row.name = next_field(&at);
        row.encoding = next_field(&at);
        cr_assert(ARRAY_PUSH(rows, row));
    }
    return (struct listed_plan){rows.items, rows.count};
}

size_t group_count(struct listed_plan plan, const char *device)
{
    unsigned last = 0;
    size_t count = 0;

    FOR_EACH (row, plan)
        if (row->group && strcmp(row->device, device) == 0 && row->group != last) {
            last = row->group;
            count++;
        }
    return count;
}

const struct planned *find_planned(struct listed_plan plan, const char *name)
{
    FOR_EACH (row, plan)
        if (strcasecmp(row->name, name) == 0)
            return row;
    cr_assert_fail("the plan lacks %s", name);
    return NULL;
}

/* ocperf repeats a term that a suffix replaces, so the last one counts. */
static uint64_t term(const char *encoding, const char *name)
{
    uint64_t value = 0;

    while ((encoding = strstr(encoding, name)))
        value = strtoull(encoding += strlen(name), NULL, 0);
    return value;
}

uint64_t config_of(const char *encoding, uint64_t *extra)
{
    uint64_t event = term(encoding, "event=");

    *extra =
        term(encoding, "offcore_rsp=") | term(encoding, "ldlat=") | term(encoding, "frontend=");
    if (strstr(encoding, "/slots/"))
        return 0x400;
    return (event & 0xff) | event >> 8 << 32 | term(encoding, "umask=") << 8 |
           term(encoding, "edge=") << 18 | term(encoding, "any=") << 21 |
           term(encoding, "inv=") << 23 | term(encoding, "cmask=") << 24;
}
