#include "lib/amd_capture/instance.h"

#include "lib/support/array.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"

/* A digit elsewhere is part of the name, as in GE2_DIST and TCC_EA0_RDREQ. */
static const char *const repeated_blocks[] = {
    "CB",     "CHC",    "DB",     "GCEA",     "GE_SE",    "GL1A",     "GL1C",     "GL1CG",
    "GL2A",   "GL2C",   "GRBMSE", "IA",       "PA_SC",    "PA_SU",    "PC",       "RMI",
    "SDMA",   "SPI",    "SQ",     "SQ_CS",    "SQ_ES",    "SQ_GS",    "SQ_HS",    "SQ_LS",
    "SQ_PS",  "SQ_VS",  "SQG",    "SQG_CS",   "SQG_ES",   "SQG_GS",   "SQG_HS",   "SQG_LS",
    "SQG_PS", "SQG_VS", "SQWGP",  "SQWGP_CS", "SQWGP_GS", "SQWGP_HS", "SQWGP_PS", "SX",
    "TA",     "TCA",    "TCC",    "TCP",      "TD",       "UMC",      "UTCL1",    "VGT"};

static size_t repeated_block_length(const char *name)
{
    size_t longest = 0;

    for (size_t i = 0; i < COUNT_OF(repeated_blocks); i++) {
        size_t length = strlen(repeated_blocks[i]);

        if (length > longest && !strncasecmp(name, repeated_blocks[i], length) &&
            name[length + strspn(name + length, DIGITS)] == '_')
            longest = length;
    }
    return longest;
}

size_t instance_block_length(const char *name)
{
    size_t length = repeated_block_length(name);

    if (!strncasecmp(name, "GE2_DIST_", strlen("GE2_DIST_")))
        return strlen("GE2_DIST");
    return length ? length : strcspn(name, "_");
}

int instance_split(char family[NAME_LIMIT + 1], const char *name)
{
    size_t length = strcspn(name, "[");
    const char *number = name + length + (name[length] == '[');
    const char *rest = number + strspn(number, DIGITS);

    if (rest > number && !strcmp(rest, "]")) {
        rest++;
    } else if ((length = repeated_block_length(name)) && isdigit((unsigned char)name[length])) {
        number = name + length;
        rest = number + strspn(number, DIGITS);
    } else {
        snprintf(family, NAME_LIMIT + 1, "%s", name);
        return -1;
    }
    snprintf(family, NAME_LIMIT + 1, "%.*s%s", (int)length, name, rest);

    unsigned long instance = strtoul(number, NULL, 10);
    return instance < INSTANCE_LIMIT ? (int)instance : INSTANCE_LIMIT;
}
