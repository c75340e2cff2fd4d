/* The instruction sets and the cores of the processor that the program runs on. */
#ifndef WEFT_BASE_CPU_LEVEL_H
#define WEFT_BASE_CPU_LEVEL_H

#include <stdbool.h>

/* Within one architecture, a later level is faster. */
typedef enum CpuLevel { CPU_SCALAR, CPU_AVX2, CPU_AVX512, CPU_NEON, CPU_LEVELS } CpuLevel;

bool cpu_level_available(CpuLevel level);
const char *cpu_level_name(CpuLevel level);

/* Returns how many cores this process may use. */
int cpu_core_count(void);

#endif
