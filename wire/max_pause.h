/* The pause that a census may take where the JVM can't fork, which is --max-pause. */
#ifndef WIRE_MAX_PAUSE_H
#define WIRE_MAX_PAUSE_H

#include <stdbool.h>
#include <stdint.h>

enum {
    WIRE_PAUSE_MIN_MS = 10,
    WIRE_PAUSE_USUAL_MS = 3000,
    WIRE_PAUSE_MAX_MS = 600000,
};
#define WIRE_PAUSE_ALLOWED "milliseconds, or a time with a unit such as 5s, from 10 ms to 10 minutes"

bool wire_parse_pause(const char *text, uint64_t *ms);

/* How long to wait for a census with that limit. */
int wire_census_seconds(uint64_t max_pause_ms);

#endif
