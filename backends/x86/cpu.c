#include "backends/x86/cpu.h"

#include "lib/support/array.h"
#include "lib/support/number.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct vendor {
    const char *name;
    bool is_amd;
} vendors[] = {
    {"GenuineIntel", false}, {"AuthenticAMD", true}, {"HygonGenuine", true},
    {"CentaurHauls", false}, {"Shanghai", false},
};

static bool scan_part(const char **at, int base, unsigned *value)
{
    unsigned long number;
    char *end;

    if (**at != '-' || !isxdigit((unsigned char)(*at)[1]))
        return false;
    number = strtoul(*at + 1, &end, base);
    *value = (unsigned)number;
    *at = end;
    return number <= 0xfff && (!*end || *end == '-');
}

bool cpu_parse(const char *id, struct cpu *cpu)
{
    size_t length = strcspn(id, "-");
    const struct vendor *vendor = NULL;
    const char *at = id + length;
    unsigned family, model, stepping = 0;
    bool has_stepping;

    for (size_t i = 0; i < COUNT_OF(vendors); i++)
        if (strlen(vendors[i].name) == length && strncasecmp(vendors[i].name, id, length) == 0)
            vendor = &vendors[i];
    if (!vendor || !scan_part(&at, 10, &family) || !scan_part(&at, 16, &model))
        return false;
    has_stepping = *at;
    if (has_stepping && (!scan_part(&at, 16, &stepping) || *at))
        return false;
    snprintf(cpu->id, sizeof cpu->id, has_stepping ? "%s-%u-%X-%X" : "%s-%u-%X", vendor->name,
             family, model, stepping);
    cpu->is_amd = vendor->is_amd;
    cpu->family = family;
    return true;
}

/* The value of the first "KEY : VALUE" line, which runs to the line's end; "" if there is none. */
static const char *value_of(const char *text, const char *key)
{
    size_t length = strlen(key);

    for (const char *line = text; *line; line += *line == '\n') {
        if (strncmp(line, key, length) == 0) {
            const char *colon = line + length + strspn(line + length, " \t");

            if (*colon == ':')
                return colon + 1 + strspn(colon + 1, " \t");
        }
        line += strcspn(line, "\n");
    }
    return "";
}

bool cpu_read(const struct pmux_host *host, struct cpu *cpu)
{
    char text[8192], id[128];
    int rc = host->read_file(host, "/proc/cpuinfo", text, sizeof text);
    const char *vendor, *name;

    if (rc < 0 && rc != -EFBIG)
        return false;
    vendor = value_of(text, "vendor_id");
    snprintf(id, sizeof id, "%.*s-%lu-%lX-%lX", (int)strcspn(vendor, " \n"), vendor,
             strtoul(value_of(text, "cpu family"), NULL, 10),
             strtoul(value_of(text, "model"), NULL, 10),
             strtoul(value_of(text, "stepping"), NULL, 10));
    name = value_of(text, "model name");
    snprintf(cpu->name, sizeof cpu->name, "%.*s", (int)strcspn(name, "\n"), name);
    cpu->is_virtual = strstr(text, " hypervisor");
    /* The kernel times its delay loop by the time stamp counter, so this is twice its MHz. */
    cpu->tsc_hz = number_scan(value_of(text, "bogomips"), NULL) * 5e5;
    return cpu_parse(id, cpu);
}
