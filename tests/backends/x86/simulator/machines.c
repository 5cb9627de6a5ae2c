#include "tests/backends/x86/simulator/machines.h"

#include <string.h>

#define ANY (1 << 21)
#define CMASK(count) ((uint64_t)(count) << 24)
#define EDGE (1 << 18 | CMASK(1))

/* Every P-core and Zen runs a program that is 20% front-end bound, wastes 10%, retires 30% and is
 * 40% back-end bound. The E-core's figures are 30, 5, 50 and 15. */

/* The sibling runs half of the time, so the thread has 3/4 of 2e9 cycles: 6e9 slots. */
static const struct rate skylake_shared[] = {
    {0x3c, 2e9},
    {0x3c | ANY, 3e9},
    {0x13c, 2e7},
    {0x23c, 1e7},
    {0xc0, 1.7e9},
    {0x19c, 1.2e9},
    {0x19c | CMASK(4), 2e8},
    {0x2c2, 1.8e9},
    {0x10e, 2.1e9},
    {0x10d | ANY, 1.5e8},
    {0x10d, 1e8},
    {0},
};

static const struct rate skylake_alone[] = {
    {0x3c, 1.5e9},  {0xc0, 1.7e9},  {0x19c, 1.2e9}, {0x19c | CMASK(4), 2e8},
    {0x2c2, 1.8e9}, {0x10e, 2.1e9}, {0x10d, 7.5e7}, {0},
};

static const struct rate icelake[] = {
    {0x3c, 2e9},     {0xc0, 3e9},     {0x400, 1e10}, {0x8000, 3e9},       {0x8100, 1e9},
    {0x8200, 2.1e9}, {0x8300, 3.9e9}, {0x100d, 1e8}, {0x10d | EDGE, 2e7}, {0},
};

static const struct rate golden_cove[] = {
    {0x3c, 2e9},     {0xc0, 3e9},      {0xc5, 6e6},      {0x400, 12e9},
    {0x8000, 3.6e9}, {0x8100, 1.08e9}, {0x8200, 2.52e9}, {0x8300, 4.8e9},
    {0x8400, 6e8},   {0x8500, 9.6e8},  {0x8600, 1.92e9}, {0x8700, 3.6e9},
    {0x10ad, 1.2e8}, {0x1a4, 12e9},    {0x2c2, 3.6e9},   {0x19c, 2.52e9},
    {0x2a4, 4.8e9},  {0x1c2, 6e8},     {0x8a4, 9.6e8},   {0x19c | CMASK(6), 3.2e8},
    {0x10a4, 3.6e9}, {0x480, 1.4e8},   {0x8d1, 3e7},     {0x1c7, 1e6},
    {0x40c7, 2e6},   {0x4c7, 3e6},     {0x10c7, 4e6},    {0x2c7, 5e6},
    {0x8c7, 6e6},    {0x20c7, 7e6},    {0x80c7, 8e6},    {0},
};

static const struct rate gracemont[] = {
    {0x3c, 2e9}, {0xc0, 4e9}, {0x71, 3e9}, {0xc2, 5e9}, {0x74, 1.5e9}, {0},
};

/* The top four bits of an event's number are bits 32-35. */
#define DISPATCH(mask) (UINT64_C(0x1000000a0) | (mask) << 8)
static const struct rate zen4[] = {
    {0x76, 2e9},
    {0xc0, 3e9},
    {0xc1, 3.6e9},
    {0x7aa, 4.8e9},
    {DISPATCH(0x01), 2.4e9},
    {DISPATCH(0x01) | CMASK(6), 3e8},
    {DISPATCH(0x1e), 4.2e9},
    {DISPATCH(0x60), 6e8},
    {0x2d6, 1e9},
    {0xa2d6, 8e8},
    {0x1f03, 5e9},
    {0},
};

static const struct rate memory[] = {{0xcf05, 3e6}, {0xf005, 1e6}, {0x10a, 3e6}, {0x20a, 1e6}, {0}};
static const struct rate none[] = {{0}};

#define INTEL "GenuineIntel"
#define BOX(name, type, cpus)                                                                      \
    {                                                                                              \
        name, type, UNCORE, 4, 0, 0, cpus, memory                                                  \
    }

static const struct simulated_machine machines[] = {
    {"skylake", INTEL, 6, 0x55, true, {{"cpu", 4, SKYLAKE, 4, 3, 0, 0xff, skylake_shared}}},
    {"skylake-no-smt", INTEL, 6, 0x55, false, {{"cpu", 4, SKYLAKE, 8, 3, 0, 0xff, skylake_alone}}},
    {"icelake", INTEL, 6, 0x6a, true, {{"cpu", 4, ICELAKE, 8, 4, 4, 0xff, icelake}}},
    {"sapphire-rapids",
     INTEL,
     6,
     0x8f,
     true,
     {{"cpu", 4, GOLDEN_COVE, 8, 4, 8, 0xff, golden_cove},
      BOX("uncore_imc_0", 120, 0x5),
      BOX("uncore_imc_1", 121, 0x5),
      BOX("uncore_imc_2", 122, 0x5)}},
    {"guest", INTEL, 6, 0x8f, true, {{"cpu", 4, GOLDEN_COVE, 4, 3, 0, 0xff, golden_cove}}},
    {"alder-lake",
     INTEL,
     6,
     0x97,
     true,
     {{"cpu_core", 4, GOLDEN_COVE, 8, 4, 8, 0x33, golden_cove},
      {"cpu_atom", 110, GRACEMONT, 6, 3, 0, 0xcc, gracemont}}},
    {"alder-lake-as-one", INTEL, 6, 0x97, true, {{"cpu", 4, GRACEMONT, 6, 3, 0, 0xff, gracemont}}},
    {"zen4",
     "AuthenticAMD",
     25,
     0x11,
     true,
     {{"cpu", 4, ZEN, 6, 0, 0, 0xff, zen4},
      BOX("amd_umc_0", 120, 0x1),
      BOX("amd_umc_1", 121, 0x4)}},
    {"future", INTEL, 21, 0x7, true, {{"cpu", 4, GRACEMONT, 8, 3, 0, 0xff, none}}},
};

const struct simulated_machine *machine_named(const char *name)
{
    for (size_t i = 0; name && i < sizeof machines / sizeof *machines; i++)
        if (strcmp(machines[i].name, name) == 0)
            return &machines[i];
    return NULL;
}

double rate_of(const struct simulated_pmu *pmu, uint64_t config)
{
    for (const struct rate *rate = pmu->rates; rate->config; rate++)
        if (rate->config == config)
            return rate->per_second;
    return 1000.0 * (double)(config & 0xffff);
}

double task_share_of(unsigned cpus)
{
    return (cpus & 0x1 ? 0.75 : 0) + (cpus & 0x8 ? 0.25 : 0);
}
