/* The instruction sets and the cores of the processor that the program runs on. */
#ifndef WEFT_BASE_CPU_LEVEL_H
#define WEFT_BASE_CPU_LEVEL_H

#include <stdbool.h>
#include <stdlib.h>

/* Marks a static function of plain loops that gains from wide vectors. It is compiled twice, and
 * the loader picks one; both give the same bits. Sanitizers are not yet running when that choice is
 * made. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) &&                            \
    !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define WIDE_LOOPS __attribute__((flatten, target_clones("avx2", "default")))
#else
#define WIDE_LOOPS
#endif

/* Within one architecture, a later level is faster. */
typedef enum CpuLevel { CPU_SCALAR, CPU_AVX2, CPU_AVX512, CPU_NEON, CPU_LEVELS } CpuLevel;

bool cpu_level_available(CpuLevel level);
const char *cpu_level_name(CpuLevel level);

/* Returns how many cores this process may use. */
int cpu_core_count(void);

/* Returns the number of threads that was asked for, or for 0 the number of cores. */
static inline int cpu_thread_count(int asked) {
    return asked ? asked : cpu_core_count();
}

#endif
