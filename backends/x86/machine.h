/* An instance of the backend: one CPU model with its PMUs. */
#ifndef BACKENDS_X86_MACHINE_H
#define BACKENDS_X86_MACHINE_H

#include "backends/x86/core.h"
#include "backends/x86/uncore.h"

enum { CORE_PMU_LIMIT = 4 };

struct x86_machine {
    struct cpu cpu;
    struct core cores[CORE_PMU_LIMIT];
    size_t core_count;
    struct uncore uncore;
};

int x86_open(const struct pmux_host *host, const struct pmux_open_request *request, void **self,
             struct pmux_error *error);
void x86_close(void *self);

int x86_diagnose(const struct pmux_host *host, pmux_finding_visitor *visit, void *context);

#endif
