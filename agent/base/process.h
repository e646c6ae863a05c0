/* What /proc tells about the JVM's process. */
#ifndef AGENT_BASE_PROCESS_H
#define AGENT_BASE_PROCESS_H

#include <stdint.h>

/* 0 when unknown. */
uint64_t process_resident_bytes(void);

#endif
