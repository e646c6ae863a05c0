/* Does to a profile what the commands do. */
#ifndef TESTS_FUZZ_VIEWS_H
#define TESTS_FUZZ_VIEWS_H

#include "profile/model/profile.h"

/* Groups it in every way, and sums it up. */
void views_compute(const struct profile *profile);

/* Writes it to /dev/null, unless it claims over 4 TiB: the file grows with the claim, to 100 MB and seconds of work. */
void views_write(const struct profile *profile);

#endif
