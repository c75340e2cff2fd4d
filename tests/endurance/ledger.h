/* A record of what the library holds on the host and in drivers, and a way to refuse it more.
 * The linker sends the library's calls here; any thread may make them. */
#ifndef WEFT_TESTS_LEDGER_H
#define WEFT_TESTS_LEDGER_H

#include <stdbool.h>

typedef enum Side { SIDE_HOST, SIDE_DRIVER } Side;

/* Refuses that side's request of this number, counted from 0 and from now; -1 refuses none. */
void ledger_plan_refusal(Side side, long number);

/* The function that was refused since then, or NULL. */
const char *ledger_refused(void);

/* Asks before a call that can fail for lack of memory. */
bool ledger_grants(Side side, const char *function);

/* Returns `handle`. NULL is not recorded, and one that was never added is not missed. */
void *ledger_add(void *handle, const char *function);
void ledger_remove(const void *handle);

/* Marks what is held from now on as the run's own. */
void ledger_start_run(void);

/* The function that made something that the run still holds, or NULL. */
const char *ledger_leak(void);

#endif
