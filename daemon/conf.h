/* The daemon's settings. The server owns one, and hands out pointers to it: a reload changes it in place. */
#ifndef DAEMON_CONF_H
#define DAEMON_CONF_H

#include <limits.h>
#include <stdint.h>

struct conf {
    /* A reload leaves these two as they are. Both are always set. */
    char socket_dir[PATH_MAX], state_dir[PATH_MAX];
    char group[256]; /* its members see and command every JVM */
    uint64_t garbage;
    uint64_t checkpoint_interval_ms;
    uint64_t out_of_memory_interval_ms; /* the least time between two snapshots of one JVM's OutOfMemoryErrors */
    uint64_t state_max_bytes, state_max_age_ms;
    uint64_t max_jvms, max_jvms_per_user; /* running ones */
    uint64_t max_bytes_per_user;          /* of the daemon's memory, for all of a user's running JVMs */
    uint64_t max_control_connections, max_control_connections_per_user;
};

/* With empty folders. */
struct conf conf_defaults(void);

#endif
