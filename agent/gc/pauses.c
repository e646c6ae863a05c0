#include "agent/gc/pauses.h"

#include "agent/base/clock.h"

#include <string.h>

void pauses_begin(struct pauses *pauses)
{
    pauses->start_ns = clock_ns(CLOCK_MONOTONIC);
}

void pauses_end(struct pauses *pauses)
{
    pauses->last_end_ns = clock_ns(CLOCK_MONOTONIC);
    if (pauses->start_ns > 0) /* an attach can fall inside a pause */
        pauses->total_ns += pauses->last_end_ns - pauses->start_ns;
}

uint64_t pauses_recent_permille(struct pauses *pauses, uint64_t now_ms)
{
    struct pauses_reading now = {now_ms, pauses->total_ns}, *readings = pauses->readings;
    while (pauses->reading_count > 1 && readings[1].time_ms + PAUSES_RECENT_S * UINT64_C(1000) <= now_ms)
        memmove(readings, readings + 1, (size_t)--pauses->reading_count * sizeof *readings);
    int count = pauses->reading_count;
    if (count == 0 || (count <= PAUSES_RECENT_S && readings[count - 1].time_ms + 1000 <= now_ms))
        readings[pauses->reading_count++] = now;
    /* A JVM's first pause is not a tenth of a second in which it did nothing else. */
    uint64_t span_ms = now_ms - readings[0].time_ms > 1000 ? now_ms - readings[0].time_ms : 1000;
    uint64_t permille = (now.total_ns - readings[0].total_ns) / 1000 / span_ms;
    return permille < 1000 ? permille : 1000;
}
