#include "wire/max_pause.h"

#include "wire/quantity.h"

enum {
    SEARCH_S = 120 /* an agent starts no pass after 60 s; the rest is for a loaded host */
};

bool wire_parse_pause(const char *text, uint64_t *ms)
{
    return (wire_parse_count(text, WIRE_PAUSE_MAX_MS, ms) || wire_parse_time(text, WIRE_PAUSE_MAX_MS, ms)) &&
           *ms >= WIRE_PAUSE_MIN_MS;
}

int wire_search_seconds(uint64_t max_pause_ms)
{
    return SEARCH_S + (int)(max_pause_ms / 1000);
}
