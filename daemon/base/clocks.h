/* Reads the clocks. */
#ifndef DAEMON_BASE_CLOCKS_H
#define DAEMON_BASE_CLOCKS_H

#include <stdint.h>
#include <time.h>

int64_t clocks_ns(clockid_t clock);

/* The present time, since 1970. */
int64_t clocks_now_ms(void);

#endif
