#include "lib/convert/models.h"

#include <string.h>
#include <strings.h>

#define INTEL "GenuineIntel-6-"
#define AMD "AuthenticAMD-"

static const struct {
    const char *names, *pattern;
} models[] = {
    {"pentiumm", INTEL "(9|D)"},
    {"core2", INTEL "(E|F|17|1D)"},
    {"BNL bonnell atom", INTEL "(1C|26|27|35|36)"},
    {"SLM silvermont", INTEL "(37|4A|4C|4D|5A)"},
    {"GLM goldmont", INTEL "5[CF]"},
    {"GLP goldmontplus", INTEL "7A"},
    {"SNR snowridgex", INTEL "86"},
    {"EHL elkhartlake", INTEL "9[6C]"},
    {"alderlaken", INTEL "BE"},
    {"GRR grandridge", INTEL "B6"},
    {"SRF sierraforest", INTEL "AF"},
    {"CWF clearwaterforest", INTEL "DD"},
    {"KNL knightslanding", INTEL "(57|85)"},
    {"NHM-EP nehalemep nehalem", INTEL "1[AEF]"},
    {"NHM-EX nehalemex", INTEL "2E"},
    {"WSM-EP-DP westmereep-dp", INTEL "2C"},
    {"WSM-EP-SP westmereep-sp", INTEL "25"},
    {"westmere", INTEL "2[5C]"},
    {"WSM-EX westmereex", INTEL "2F"},
    {"SNB sandybridge", INTEL "2A"},
    {"JKT jaketown sandybridgeEP", INTEL "2D"},
    {"IVB ivybridge", INTEL "3A"},
    {"IVT ivytown ivybridgeEP", INTEL "3E"},
    {"HSW haswell", INTEL "(3C|45|46)"},
    {"HSX haswellx haswellEP", INTEL "3F"},
    {"BDW broadwell", INTEL "(3D|47)"},
    {"BDW-DE broadwellde broadwellD", INTEL "56"},
    {"BDX broadwellx broadwellEP", INTEL "4F"},
    {"SKL skylake", INTEL "(4E|5E|8E|9E|A5|A6)"},
    {"SKX skylakex", INTEL "55(-[0-4])?"},
    {"CLX cascadelakex", INTEL "55-[5-9A-F]"},
    {"ICL icelake", INTEL "7[DE]"},
    {"ICX icelakex", INTEL "6[AC]"},
    {"TGL tigerlake", INTEL "8[CD]"},
    {"RKL rocketlake", INTEL "A7"},
    {"ADL alderlake", INTEL "(97|9A|B7|BA|BF)"},
    {"MTL meteorlake", INTEL "(AA|AC|B5)"},
    {"LNL lunarlake", INTEL "BD"},
    {"ARL arrowlake", INTEL "C[56]"},
    {"PTL pantherlake", INTEL "CC"},
    {"SPR sapphirerapids", INTEL "8F"},
    {"EMR emeraldrapids", INTEL "CF"},
    {"GNR graniterapids", INTEL "A[DE]"},
    {"k8", AMD "15-[0-9A-F]+"},
    {"k10", AMD "16-[0-9A-F]+"},
    {"interlagos", AMD "21-[0-9A-F]+"},
    {"kabini", AMD "22-[0-9A-F]+"},
    {"amdzen1 zen", AMD "23-[12]?[0-9A-F]"},
    {"amdzen2 zen2", AMD "23-[3-9A-F][0-9A-F]"},
    {"amdzen3 zen3", AMD "25-[2-5]?[0-9A-F]"},
    {"amdzen4", AMD "25-[16-9A-F][0-9A-F]"},
    {"zen4", AMD "25-[16-9][0-9A-F]"},
    {"zen4c", AMD "25-A[0-9A-F]"},
    {"amdzen5 zen5", AMD "26-[12467]?[0-9A-F]"},
    {"arm8", "0x41.fd0[378]."},
    {"cortex-a55", "0x41.fd05."},
    {"neoverse-n1 arm8_n1", "0x41.fd0c."},
    {"neoverse-v1 arm8_v1", "0x41.fd40."},
    {"neoverse-n2-v2", "0x41.fd4[9f]."},
    {"nvidia_grace", "0x41.fd4f."},
    {"thunderx2 arm8_tx2", "0x(42.f516|43.f0af)."},
    {"a64fx arm64fx", "0x46.f001."},
    {"hip08", "0x48.fd01."},
};

bool model_is_chosen(const struct database *database)
{
    return database->host->option(database->host, "cpu");
}

static bool has_name(const char *names, const char *name)
{
    for (size_t length; *names; names += length + (names[length] == ' ')) {
        length = strcspn(names, " ");
        if (length == strlen(name) && strncasecmp(names, name, length) == 0)
            return true;
    }
    return false;
}

const char *model_pattern(const struct database *database, const char *folder)
{
    const char *chosen = database->host->option(database->host, "cpu");

    for (size_t i = 0; i < COUNT_OF(models); i++)
        if (has_name(models[i].names, chosen ? chosen : base_name(folder)))
            return models[i].pattern;
    if (!chosen)
        host_log(database->host, PMUX_LEVEL_WARNING,
                 "%s is left out, since nothing says which CPU it is for; to use it, add that "
                 "folder with --cpu ID",
                 folder);
    return chosen;
}

const char *model_from_mapfile(struct arena *arena, const char *pattern)
{
    const char *steppings = strstr(pattern, "-[0");
    size_t dashes = 0;

    for (const char *at = pattern; steppings && at < steppings; at++)
        dashes += *at == '-';
    if (dashes != 2)
        return arena_strdup(arena, pattern);
    return arena_printf(arena, "%.*s(%s)?", (int)(steppings - pattern), pattern, steppings);
}
