#include "base/cpu_level.h"

#include <sched.h>
#include <unistd.h>

bool cpu_level_available(CpuLevel level) {
#if defined(__x86_64__)
    if (level == CPU_AVX2)
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
#ifndef WEFT_WITHOUT_AVX512
    if (level == CPU_AVX512)
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
               __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq");
#endif
#elif defined(__aarch64__)
    if (level == CPU_NEON)
        return true;
#endif
    return level == CPU_SCALAR;
}

const char *cpu_level_name(CpuLevel level) {
    static const char *const names[CPU_LEVELS] = {"scalar", "avx2", "avx512", "neon"};
    return names[level];
}

int cpu_core_count(void) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed))
        return (int)sysconf(_SC_NPROCESSORS_ONLN);
    return CPU_COUNT(&allowed);
}
