#include "ledger.h"

#include <execinfo.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

enum { MAX_ENTRIES = 1 << 16, MOST_STACK_DEPTH = 32, COUNTED_A_STACK = 2 };

typedef struct Entry {
    const void *handle;
    const char *function;
    long run;
} Entry;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Entry entries[MAX_ENTRIES];
static int entry_count;
static long run, grants_left = -1;
static Side refusing_side;
static const char *refused;
static uint64_t counted_stacks[MAX_ENTRIES];
static int counted, stack_depth = MOST_STACK_DEPTH;

void ledger_limit_stacks(int depth) {
    stack_depth = depth < MOST_STACK_DEPTH ? depth : MOST_STACK_DEPTH;
}

void ledger_plan_refusal(Side side, long number) {
    pthread_mutex_lock(&lock);
    refusing_side = side;
    grants_left = number;
    refused = NULL;
    counted = 0;
    pthread_mutex_unlock(&lock);
}

const char *ledger_refused(void) {
    return refused;
}

static bool is_counted(void) {
    void *frames[MOST_STACK_DEPTH];
    uint64_t stack = 0;
    for (int depth = backtrace(frames, stack_depth); depth--;)
        stack = (stack ^ (uintptr_t)frames[depth]) * 0x100000001b3u;
    int repeats = 0;
    for (int index = 0; index < counted; index++)
        repeats += counted_stacks[index] == stack;
    if (repeats == COUNTED_A_STACK)
        return false;
    if (counted == MAX_ENTRIES)
        abort();
    counted_stacks[counted++] = stack;
    return true;
}

bool ledger_grants(Side side, const char *function) {
    pthread_mutex_lock(&lock);
    const bool refuses =
        side == refusing_side && grants_left >= 0 && is_counted() && grants_left-- == 0;
    if (refuses)
        refused = function;
    pthread_mutex_unlock(&lock);
    return !refuses;
}

void *ledger_add(void *handle, const char *function) {
    pthread_mutex_lock(&lock);
    if (entry_count == MAX_ENTRIES)
        abort();
    if (handle)
        entries[entry_count++] = (Entry){handle, function, run};
    pthread_mutex_unlock(&lock);
    return handle;
}

void ledger_remove(const void *handle) {
    pthread_mutex_lock(&lock);
    for (int index = entry_count - 1; index >= 0; index--)
        if (entries[index].handle == handle) {
            entries[index] = entries[--entry_count];
            break;
        }
    pthread_mutex_unlock(&lock);
}

void ledger_start_run(void) {
    run++;
}

const char *ledger_leak(void) {
    for (int index = 0; index < entry_count; index++)
        if (entries[index].run == run)
            return entries[index].function;
    return NULL;
}
