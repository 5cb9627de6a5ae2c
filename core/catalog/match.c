/* Tests a device against the patterns of a `match`. */
#include "core/catalog/definitions.h"

#include "lib/support/name.h"

#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* regcomp expands counted repeats and back-references at a cost that has no bound. */
static bool is_costly(const char *pattern)
{
    unsigned long copies = 1;

    for (const char *at = pattern; *at; at++) {
        if (at[0] == '\\' && at[1] >= '1' && at[1] <= '9')
            return true;
        if (*at == '+')
            copies *= 2;
        if (*at == '{' || (*at == ',' && strchr(at, '}'))) {
            unsigned long count = strtoul(at + 1, NULL, 10);

            copies *= count > 1000 ? 1001 : count + 1;
        }
        if (copies > 1000)
            return true;
    }
    return false;
}

/* The length of the start of the text that fits, or -1. */
static long fitting_length(const regex_t *compiled, const char *text, int *rc)
{
    regmatch_t found;
    int result = regexec(compiled, text, 1, &found, 0);

    if (result != 0 && result != REG_NOMATCH)
        *rc = result;
    return result == 0 && found.rm_so == 0 ? found.rm_eo : -1;
}

/* "6-55(-[0-4])?" fits the start of "6-55-7", but is meant for other steppings. */
static bool names_a_stepping(const regex_t *compiled, const char *model, size_t length, int *rc)
{
    char id[NAME_LIMIT];

    for (unsigned stepping = 0; stepping < 16; stepping++) {
        snprintf(id, sizeof id, "%.*s-%X", (int)length, model, stepping);
        if (fitting_length(compiled, id, rc) > (long)length + 1)
            return true;
    }
    return false;
}

static int test_expression(const struct definitions *file, const struct yaml_node *pattern,
                           const char *text, size_t short_length, struct pmux_error *error)
{
    char problem[128];
    regex_t compiled;
    bool fits = false;
    int rc;

    if (is_costly(pattern->text))
        return yaml_fail(error, &file->yaml, pattern, 0, "the pattern repeats too much");
    rc = regcomp(&compiled, pattern->text, REG_EXTENDED | REG_ICASE);
    if (rc == 0) {
        long length = fitting_length(&compiled, text, &rc);

        fits =
            length == (long)strlen(text) ||
            (length == (long)short_length && !names_a_stepping(&compiled, text, short_length, &rc));
        regfree(&compiled);
    }
    if (rc == REG_ESPACE)
        return fail_memory(error);
    if (rc == 0)
        return fits;
    regerror(rc, &compiled, problem, sizeof problem);
    return yaml_fail(error, &file->yaml, pattern, 0, "bad pattern: %s", problem);
}

/* Compiling takes most of a start-up, so the literal start of the pattern is tried first. */
static int test_pattern(const struct definitions *file, const struct yaml_node *pattern,
                        const char *text, size_t short_length, struct pmux_error *error)
{
    size_t literal = strcspn(pattern->text, ".[](){}*+?|^$\\");
    char next = pattern->text[literal];
    int depth = 0;

    if (!next)
        return (literal == strlen(text) || literal == short_length) &&
               strncasecmp(pattern->text, text, literal) == 0;
    if (strcmp(pattern->text, ".*") == 0)
        return 1;
    if (literal && strchr("*?{", next))
        literal--;
    for (const char *at = pattern->text; *at; at++) {
        depth += (*at == '(') - (*at == ')');
        if (*at == '|' && depth <= 0)
            literal = 0;
    }
    if (strncasecmp(pattern->text, text, literal) != 0)
        return 0;
    return test_expression(file, pattern, text, short_length, error);
}

static int test_any(const struct definitions *file, const struct yaml_node *patterns,
                    const char *text, size_t short_length, struct pmux_error *error)
{
    int rc = patterns->text ? test_pattern(file, patterns, text, short_length, error) : 0;

    for (const struct yaml_node *item = patterns->first; item && rc == 0; item = item->next)
        rc = item->kind == YAML_TEXT ? test_pattern(file, item, text, short_length, error) : 0;
    return rc;
}

/* The length of vendor-family-model, where a stepping follows. */
static size_t length_without_stepping(const char *id)
{
    unsigned dashes = 0;

    for (const char *at = id; *at; at++)
        if (*at == '-' && ++dashes == 3)
            return (size_t)(at - id);
    return strlen(id);
}

int match_test(const struct definitions *file, const struct match *match,
               const struct pmux_device *device, struct pmux_error *error)
{
    const char *id = or_empty(device->id), *name = or_empty(device->name);
    int rc = 1;

    if (device->kind == PMUX_DEVICE_CPU && match->cpu)
        rc = test_any(file, match->cpu, id, length_without_stepping(id), error);
    else if (device->kind == PMUX_DEVICE_GPU && match->gpu)
        rc = test_any(file, match->gpu, id, strlen(id), error);
    else if (match->cpu || match->gpu)
        rc = 0;
    if (rc == 1 && match->device)
        rc = test_any(file, match->device, name, strlen(name), error);
    return rc;
}
