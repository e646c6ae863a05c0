/* How many connections, children and bytes each user of the control socket may hold. The port counts as one user. */
#ifndef DAEMON_HTTP_QUOTAS_H
#define DAEMON_HTTP_QUOTAS_H

#include "daemon/conf/conf.h"

#include <sys/types.h>

enum {
    QUOTAS_EXPORTS_MAX = 32, /* of a user's requests whose answers need a child */
    QUOTAS_WAITS_MAX = 128,  /* of those that wait for the second profile of a difference */
    QUOTAS_REFUSED_MAX = 16, /* of a user's connections that stay open to be told why they are refused */
};

/* What a user holds. Root's connections are not among `everybody`. */
struct quotas_usage {
    uint64_t everybody, connections, refused, exports, waits, held_bytes;
};

/* Why a user may not have one more connection to the control socket, or NULL. */
const char *quotas_refusal(const struct conf *conf, uid_t uid, struct quotas_usage usage);

/* The most that a user's unsent snapshots may take. */
uint64_t quotas_unsent_bytes(const struct conf *conf);

/* The most connections to the port. They leave most descriptors to the agents. */
uint64_t quotas_port_connections(void);

#endif
