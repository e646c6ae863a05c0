/* What the fuzz targets share. Each fuzz_NAME.c defines the two functions; scripts/fuzz builds and runs them. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include <stddef.h>
#include <stdint.h>

/* libFuzzer calls it with each input. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* Makes the first inputs, each with one call of fuzz_add_seed. */
void fuzz_make_seeds(void);

void fuzz_add_seed(const void *bytes, size_t size);

#endif
