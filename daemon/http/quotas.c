#include "daemon/http/quotas.h"

#include <stddef.h>
#include <sys/resource.h>

enum {
    PORT_CONNECTIONS_MAX = 512,
    PORT_DESCRIPTOR_SHARE = 4,
};

struct usage quotas_usage(const struct connection *list, uid_t uid)
{
    struct usage usage = {0};
    for (const struct connection *connection = list; connection; connection = connection->next) {
        usage.everybody += connection->http && !connection->refusal && connection->access.uid != 0;
        if (!connection->http || connection->access.uid != uid)
            continue;
        usage.connections += !connection->refusal;
        usage.refused += connection->refusal != NULL;
        usage.in_state[connection->state]++;
        usage.held_bytes += connection->held_bytes;
    }
    return usage;
}

/* Root has as many as all others together, and to itself. */
const char *quotas_refusal(const struct conf *conf, uid_t uid, struct usage usage)
{
    if (uid == 0 ? usage.connections >= conf->max_control_connections
                 : usage.everybody >= conf->max_control_connections)
        return "the daemon has as many control connections as max_control_connections allows";
    if (uid != 0 && usage.connections >= conf->max_control_connections_per_user)
        return "this user has as many control connections as max_control_connections_per_user allows";
    return NULL;
}

uint64_t quotas_port_connections(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur / PORT_DESCRIPTOR_SHARE < PORT_CONNECTIONS_MAX)
        return limit.rlim_cur / PORT_DESCRIPTOR_SHARE;
    return PORT_CONNECTIONS_MAX;
}

struct connection *quotas_least_needed(struct connection *list)
{
    struct connection *idle = NULL;
    for (struct connection *connection = list; connection; connection = connection->next) {
        if (connection->http && connection->state == CONNECTION_NEW)
            return connection;
        if (!idle && connection->state == CONNECTION_IDLE)
            idle = connection;
    }
    return idle;
}
