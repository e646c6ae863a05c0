/* The limits of the settings that a running agent accepts, each with the words that an error message uses for it. */
#ifndef WIRE_SETTING_LIMITS_H
#define WIRE_SETTING_LIMITS_H

#include <stdint.h>

#define WIRE_INTERVAL_MAX ((uint64_t)1 << 30)
#define WIRE_INTERVAL_ALLOWED "a size from 0 to 1g, such as 512k or 1.5m"
#define WIRE_RATE_DEFAULT 1000
#define WIRE_RATE_MAX ((uint64_t)1000000)
#define WIRE_RATE_ALLOWED "a whole number from 0 to 1000000"

#endif
