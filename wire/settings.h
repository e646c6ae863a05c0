/* What both ends must agree on besides records: where the sockets are, the settings' limits, what the JDK is. */
#ifndef WIRE_SETTINGS_H
#define WIRE_SETTINGS_H

#include "wire/quantity.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/un.h>

#define WIRE_SYSTEM_DIR "/run/heapsample"
#define WIRE_AGENT_SOCKET "agent.sock"
#define WIRE_CONTROL_SOCKET "control.sock"

/* Each limit comes with the words that an error message uses for it. */
#define WIRE_INTERVAL_MAX ((uint64_t)1 << 30)
#define WIRE_INTERVAL_ALLOWED "a size from 0 to 1g, such as 512k or 1.5m"
#define WIRE_RATE_MAX ((uint64_t)1000000)
#define WIRE_RATE_ALLOWED "a whole number from 0 to 1000000"

/* $HEAPSAMPLE_DIR unless that is unset or empty, else /run/heapsample. */
const char *wire_default_dir(void);

/* The address of the socket `name` in `dir`. False when the path is too long for a Unix socket. */
bool wire_socket_address(struct sockaddr_un *address, const char *dir, const char *name);

/* Whether a class, named in source form, is in one of the JDK's packages. Such a frame is not a site. */
bool wire_is_jdk_class(const char *name);

/* The limit on one pause of a search for holders. */
enum {
    WIRE_PAUSE_MIN_MS = 10,
    WIRE_PAUSE_USUAL_MS = 3000,
    WIRE_PAUSE_MAX_MS = 600000,
};
#define WIRE_PAUSE_ALLOWED "milliseconds, or a time with a unit such as 5s, from 10 ms to 10 minutes"

bool wire_parse_pause(const char *text, uint64_t *ms);

/* How long to wait for a search with that limit. */
int wire_search_seconds(uint64_t max_pause_ms);

#endif
