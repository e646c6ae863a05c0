/* Reads the clocks. */
#ifndef DAEMON_BASE_CLOCKS_H
#define DAEMON_BASE_CLOCKS_H

#include <stdint.h>
#include <time.h>

int64_t clocks_ns(clockid_t clock);

/* Since 1970, by the host's clock, which may be set at any time. Only to compare with what others take from it. */
int64_t clocks_wall_ms(void);

/* Since 1970, as the host's clock stood at the daemon's start. It never steps, so intervals and ages come from it. */
int64_t clocks_now_ms(void);

#endif
