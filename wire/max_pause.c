#include "wire/max_pause.h"

#include "wire/quantity.h"

enum {
    CENSUS_S = 3600 /* an agent has a deadline of its own, which grows with the heap; this is for one that is stopped */
};

bool wire_parse_pause(const char *text, uint64_t *ms)
{
    return (wire_parse_count(text, WIRE_PAUSE_MAX_MS, ms) || wire_parse_time(text, WIRE_PAUSE_MAX_MS, ms)) &&
           *ms >= WIRE_PAUSE_MIN_MS;
}

int wire_census_seconds(uint64_t max_pause_ms)
{
    return CENSUS_S + (int)(max_pause_ms / 1000);
}
