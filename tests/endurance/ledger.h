/* A record of what the library holds on the host and in drivers, and a way to refuse it more.
 * The linker sends the library's calls here; any thread may make them. */
#ifndef WEFT_TESTS_LEDGER_H
#define WEFT_TESTS_LEDGER_H

#include <stdbool.h>

typedef enum Side { SIDE_HOST, SIDE_DRIVER } Side;

/* Arranges for one of that side's requests to be refused. `number` counts from 0, starting now, and
 * -1 refuses none. Only the first two requests of each call stack count, since a loop's later turns
 * fail as its second does. */
void ledger_plan_refusal(Side side, long number);

/* From now on, call stacks count as the same if this many of their innermost frames are. */
void ledger_limit_stacks(int depth);

/* Returns the name of the function that has been refused since then, or NULL. */
const char *ledger_refused(void);

/* Call this before a function that can fail for lack of memory. It returns false if that must
 * fail. */
bool ledger_grants(Side side, const char *function);

/* Records a handle, and returns it. NULL is not recorded, and removing an unknown handle is
 * harmless. */
void *ledger_add(void *handle, const char *function);
void ledger_remove(const void *handle);

/* Marks what is held from now on as the run's own. */
void ledger_start_run(void);

/* Returns the name of a function whose result the run has not released, or NULL. */
const char *ledger_leak(void);

#endif
