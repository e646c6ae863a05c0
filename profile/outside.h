/* Growth of the process that its Java heap does not explain. */
#ifndef PROFILE_OUTSIDE_H
#define PROFILE_OUTSIDE_H

#include "profile/history.h"
#include "profile/leaks.h"

/* From `from_ms` to the history's end. 0 unless the growth is large and steady. */
struct leaks_rate outside_growth(const struct history *history, int64_t from_ms);

#endif
