/* Tests of the rule that any thread may destroy a handle, at any time and in any order. */
#ifndef WEFT_TESTS_LIFETIMES_H
#define WEFT_TESTS_LIFETIMES_H

/* Exits the program if a test fails. */
void check_lifetimes(const char *device_name);

#endif
