/* Takes the place of the real header, with the registers of simulated/pmu.c. */
#ifndef SIMULATED_REGISTERS_H
#define SIMULATED_REGISTERS_H

#include <stdbool.h>
#include <stdint.h>

#define ALWAYS_INLINE inline
#define REGISTERS_EXIST 1
#define register_exists(index) ((index) != 0)

bool register_read(uint32_t index, uint64_t *value);
bool register_read_guarded(uint32_t index, const volatile uint32_t *lock, uint32_t sequence,
                           uint64_t *value);
uint64_t register_clock(void);
bool registers_can_guard(void);

#endif
