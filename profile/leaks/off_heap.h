/* Growth of the process that its Java heap does not explain. */
#ifndef PROFILE_LEAKS_OFF_HEAP_H
#define PROFILE_LEAKS_OFF_HEAP_H

#include "profile/leaks/leaks_row.h"
#include "profile/model/history.h"

/* From `from_ms` to the history's end. 0 unless the growth is large and steady. */
struct leaks_rate off_heap_growth(const struct history *history, int64_t from_ms);

#endif
