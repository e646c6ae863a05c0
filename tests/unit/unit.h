/* What every unit test program shares: its entry point and a seeded random source. */
#ifndef TESTS_UNIT_H
#define TESTS_UNIT_H

#include <check.h>
#include <stdint.h>

/* Defined by each program: adds its tests. */
void unit_tests(TCase *tests);

/* The next number of the sequence that `*seed` started. */
uint64_t unit_random(uint64_t *seed);

/* The same, in [0, 1). */
double unit_uniform(uint64_t *seed);

#endif
