#include "core/scopes.h"

#include "lib/support/name.h"

#include <stdio.h>
#include <string.h>

#define CROSSES (TRAIT_OUTER | TRAIT_INNER)

const struct scope_rule scope_rules[SCOPE_COUNT] = {
    [SCOPE_INTERVAL] = {"interval", FAMILY_PLACES, TRAIT_STREAMED, NULL},
    [SCOPE_DISPATCH] = {"dispatch", FAMILY_KERNELS, TRAIT_STREAMED, NULL},
    [SCOPE_TOTAL] = {"total", FAMILY_TOTAL, 0, NULL},
    [SCOPE_RANK] = {"rank", FAMILY_TOTAL, TRAIT_OUTER, NULL},
    [SCOPE_COMMAND] = {"command", FAMILY_PLACES, 0, "counts of several commands"},
    [SCOPE_SOCKET] = {"socket", FAMILY_PLACES, TRAIT_INNER, "counts of single sockets"},
    [SCOPE_CORE] = {"core", FAMILY_PLACES, TRAIT_INNER,
                    "counts of single cores; for counts of CPUs, give --smt on or off"},
    [SCOPE_CPU] = {"cpu", FAMILY_PLACES, CROSSES, "counts of single CPUs"},
    [SCOPE_PROCESS] = {"process", FAMILY_PLACES, CROSSES, "counts or samples of single processes"},
    [SCOPE_THREAD] = {"thread", FAMILY_PLACES, CROSSES,
                      "counts of single threads, which come from regions, samples or -p"},
    [SCOPE_REGION] = {"region", FAMILY_PLACES, TRAIT_SPARSE | TRAIT_NESTED | TRAIT_INNER,
                      "regions"},
    [SCOPE_REGION_THREAD] = {"thread", FAMILY_PLACES, TRAIT_NESTED, NULL},
    [SCOPE_MODULE] = {"module", FAMILY_CODE, TRAIT_SPARSE | CROSSES, "samples"},
    [SCOPE_FUNCTION] = {"function", FAMILY_CODE, TRAIT_SPARSE | TRAIT_INNER, "samples"},
    [SCOPE_LINE] = {"line", FAMILY_CODE, TRAIT_SPARSE | TRAIT_INNER,
                    "samples with source lines; build with -g"},
    [SCOPE_WAIT] = {"wait", FAMILY_WAITS, TRAIT_SPARSE | TRAIT_INNER, "waits"},
    [SCOPE_OPERATOR] = {"operator", FAMILY_OPERATORS, TRAIT_SPARSE | CROSSES,
                        "operators or ranges that launched kernels"},
    [SCOPE_KERNEL] = {"kernel", FAMILY_KERNELS, TRAIT_SPARSE | TRAIT_INNER, "kernel dispatches"},
};

static int find_scope(const char *name)
{
    for (int scope = 0; scope < SCOPE_COUNT; scope++)
        if (name_equal(name, scope_rules[scope].name))
            return scope;
    return -1;
}

/* Appends the names of the scopes from `first` on that have all these traits. */
static int list_scopes(struct pmux_error *error, int first, unsigned traits)
{
    const char *separator = "";

    for (int scope = first; scope < SCOPE_COUNT; scope++) {
        const struct scope_rule *rule = &scope_rules[scope];

        if ((rule->traits & traits) != traits || find_scope(rule->name) != scope)
            continue;
        fail(error, 0, "%s%s %s", error->message, separator, rule->name);
        separator = ",";
    }
    return -EINVAL;
}

static int parse_plain(const char *name, unsigned *by, struct pmux_error *error)
{
    int scope = find_scope(name);

    if (scope < 0) {
        fail(error, 0, "unknown scope '%s'; choose from", name);
        return list_scopes(error, 0, 0);
    }
    if (scope != SCOPE_TOTAL)
        *by |= 1u << scope;
    return scope;
}

static int parse_crossed(const char *outer_name, const char *inner_name, unsigned *by,
                         struct crossings *crossings, struct pmux_error *error)
{
    int outer = parse_plain(outer_name, by, error), inner;

    if (outer < 0)
        return outer;
    if ((inner = parse_plain(inner_name, by, error)) < 0)
        return inner;
    if (!(scope_rules[outer].traits & TRAIT_OUTER)) {
        fail(error, 0, "'%s' cannot stand before '/'; choose from", outer_name);
        return list_scopes(error, 0, TRAIT_OUTER);
    }
    if (inner <= outer || !(scope_rules[inner].traits & TRAIT_INNER)) {
        fail(error, 0, "'%s' cannot follow '%s/'; choose from", inner_name, outer_name);
        return list_scopes(error, outer + 1, TRAIT_INNER);
    }
    crossings->outers[inner] |= 1u << outer;
    return 0;
}

int scopes_parse(const char *list, unsigned *by, struct crossings *crossings,
                 struct pmux_error *error)
{
    do {
        size_t length = strcspn(list, ",");
        char word[64], *slash;
        int rc;

        snprintf(word, sizeof word, "%.*s", (int)length, list);
        if (crossings && (slash = strchr(word, '/'))) {
            *slash = '\0';
            rc = parse_crossed(word, slash + 1, by, crossings, error);
        } else {
            rc = parse_plain(word, by, error);
        }
        if (rc < 0)
            return rc;
        list += length;
    } while (*list++);
    return 0;
}

void scopes_print(struct buffer *list, unsigned by, const struct crossings *crossings)
{
    buffer_puts(list, scope_rules[SCOPE_TOTAL].name);
    for (unsigned scope = 0; scope < SCOPE_COUNT; scope++) {
        if (by & 1u << scope)
            buffer_printf(list, ",%s", scope_rules[scope].name);
        for (unsigned outer = 0; outer < scope; outer++)
            if (crossings->outers[scope] & 1u << outer)
                buffer_printf(list, ",%s/%s", scope_rules[outer].name, scope_rules[scope].name);
    }
}
