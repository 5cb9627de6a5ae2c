#include "lib/perf_event/syntax.h"

#include "lib/support/number.h"

#include <ctype.h>
#include <linux/hw_breakpoint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool are_modifiers(const char *text)
{
    return !text[strspn(text, "ukhGHIpPDeSWb")];
}

static bool add_modifiers(struct perf_syntax *syntax, const char *text)
{
    size_t used = strlen(syntax->modifiers), length = strlen(text);

    if (!are_modifiers(text) || used + length >= sizeof syntax->modifiers)
        return false;
    memcpy(syntax->modifiers + used, text, length + 1);
    return true;
}

static bool split_terms(struct perf_syntax *syntax, const char *text)
{
    const char *first = strchr(text, '/'), *last = strrchr(text, '/');
    size_t length = (size_t)(first - text);

    if (first == last || !length || length >= sizeof syntax->pmu)
        return false;
    snprintf(syntax->pmu, sizeof syntax->pmu, "%.*s", (int)length, text);
    snprintf(syntax->body, sizeof syntax->body, "%.*s", (int)(last - first - 1), first + 1);
    return add_modifiers(syntax, last + 1 + (last[1] == ':'));
}

bool perf_syntax_split(struct perf_syntax *syntax, const char *text)
{
    size_t length = strlen(text);
    char *colon;

    syntax->pmu[0] = syntax->modifiers[0] = '\0';
    if (!length || length > NAME_LIMIT)
        return false;
    if (strchr(text, '/') && strncasecmp(text, "mem:", 4) != 0)
        return split_terms(syntax, text);
    memcpy(syntax->body, text, length + 1);
    while ((colon = strrchr(syntax->body, ':')) && colon[1] && add_modifiers(syntax, colon + 1))
        *colon = '\0';
    return syntax->body[0];
}

void perf_modifiers_apply(struct perf_event_attr *attr, const char *modifiers)
{
    unsigned precise = 0;

    if (strpbrk(modifiers, "ukh")) {
        attr->exclude_user = !strchr(modifiers, 'u');
        attr->exclude_kernel = !strchr(modifiers, 'k');
        attr->exclude_hv = !strchr(modifiers, 'h');
    }
    if (strpbrk(modifiers, "GH")) {
        attr->exclude_guest = !strchr(modifiers, 'G');
        attr->exclude_host = !strchr(modifiers, 'H');
    }
    attr->exclude_idle |= strchr(modifiers, 'I') != NULL;
    attr->pinned |= strchr(modifiers, 'D') != NULL;
    attr->exclusive |= strchr(modifiers, 'e') != NULL;
    for (const char *letter = modifiers; *letter; letter++)
        precise += *letter == 'p' ? 1 : *letter == 'P' ? 3 : 0;
    if (precise)
        attr->precise_ip = (precise < 3 ? precise : 3) & 3;
}

void perf_modifiers_print(char text[8], const struct perf_event_attr *attr)
{
    if (attr->exclude_user || attr->exclude_kernel) {
        if (!attr->exclude_user)
            *text++ = 'u';
        if (!attr->exclude_kernel)
            *text++ = 'k';
        if (!attr->exclude_hv)
            *text++ = 'h';
    }
    if (attr->exclude_host != attr->exclude_guest)
        *text++ = attr->exclude_host ? 'G' : 'H';
    if (attr->exclude_idle)
        *text++ = 'I';
    *text = '\0';
}

bool perf_raw_parse(const char *name, uint64_t *config)
{
    size_t digits;

    if (name[0] != 'r')
        return false;
    name += strncasecmp(name, "r0x", 3) ? 1 : 3;
    digits = strspn(name, "0123456789abcdefABCDEF");
    if (!digits || digits > 16 || name[digits])
        return false;
    *config = strtoull(name, NULL, 16);
    return true;
}

static bool parse_access(const char *text, __u32 *type)
{
    *type = 0;
    for (; *text; text++) {
        const char *letters = "rwx", *letter = strchr(letters, *text);

        if (!letter)
            return false;
        *type |= (__u32)HW_BREAKPOINT_R << (letter - letters);
    }
    return *type && (*type == HW_BREAKPOINT_X || !(*type & HW_BREAKPOINT_X));
}

int perf_breakpoint_parse(const char *name, struct perf_event_attr *attr, struct pmux_error *error)
{
    char copy[NAME_LIMIT + 1], *access, *size;
    uint64_t address, length;

    if (strncasecmp(name, "mem:", 4) != 0)
        return -ENOENT;
    snprintf(copy, sizeof copy, "%s", name + 4);
    if ((access = strchr(copy, ':')))
        *access++ = '\0';
    if ((size = strchr(copy, '/')))
        *size++ = '\0';
    if (!number_parse_u64(copy, &address))
        return fail(error, -EINVAL,
                    "%s: \"%s\" is not an address; write mem:0xADDRESS[/LENGTH][:rwx]", name, copy);
    if (!parse_access(access ? access : "rw", &attr->bp_type))
        return fail(error, -EINVAL, "%s: the access must be r, w, rw or x", name);
#if defined(__x86_64__) || defined(__i386__)
    length = attr->bp_type == HW_BREAKPOINT_X ? sizeof(long) : HW_BREAKPOINT_LEN_4;
#else
    length = HW_BREAKPOINT_LEN_4;
#endif
    if (size && (!number_parse_u64(size, &length) || !length || length > HW_BREAKPOINT_LEN_8))
        return fail(error, -EINVAL, "%s: the length must be from 1 to 8", name);
    attr->type = PERF_TYPE_BREAKPOINT;
    attr->bp_addr = address;
    attr->bp_len = length;
    return 0;
}
