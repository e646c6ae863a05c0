#include "daemon/http/quotas.h"

#include <stddef.h>
#include <sys/resource.h>

enum {
    PORT_CONNECTIONS_MAX = 512,
    PORT_DESCRIPTOR_SHARE = 4,
};

struct usage shares_usage(const struct caller *list, uid_t uid)
{
    struct usage usage = {0};
    for (const struct caller *caller = list; caller; caller = caller->next) {
        usage.everybody += caller->connection && !caller->refusal && caller->access.uid != 0;
        if (!caller->connection || caller->access.uid != uid)
            continue;
        usage.connections += !caller->refusal;
        usage.refused += caller->refusal != NULL;
        usage.in_state[caller->state]++;
        usage.held_bytes += caller->held_bytes;
    }
    return usage;
}

/* Root has as many as all others together, and to itself. */
const char *shares_refusal(const struct conf *conf, uid_t uid, struct usage usage)
{
    if (uid == 0 ? usage.connections >= conf->max_control_connections
                 : usage.everybody >= conf->max_control_connections)
        return "the daemon has as many control connections as max_control_connections allows";
    if (uid != 0 && usage.connections >= conf->max_control_connections_per_user)
        return "this user has as many control connections as max_control_connections_per_user allows";
    return NULL;
}

uint64_t shares_port_connections(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur / PORT_DESCRIPTOR_SHARE < PORT_CONNECTIONS_MAX)
        return limit.rlim_cur / PORT_DESCRIPTOR_SHARE;
    return PORT_CONNECTIONS_MAX;
}

struct caller *shares_least_needed(struct caller *list)
{
    struct caller *idle = NULL;
    for (struct caller *caller = list; caller; caller = caller->next) {
        if (caller->connection && caller->state == CALLER_NEW)
            return caller;
        if (!idle && caller->state == CALLER_IDLE)
            idle = caller;
    }
    return idle;
}
