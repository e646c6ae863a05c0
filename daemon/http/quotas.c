#include "daemon/http/quotas.h"

#include <stddef.h>
#include <sys/resource.h>

enum {
    PORT_CONNECTIONS_MAX = 512,
    PORT_DESCRIPTOR_SHARE = 4,
    UNSENT_SHARE = 4,
};

/* Root has as many as all others together, and to itself. */
const char *quotas_refusal(const struct conf *conf, uid_t uid, struct quotas_usage usage)
{
    if (uid == 0 ? usage.connections >= conf->max_control_connections
                 : usage.everybody >= conf->max_control_connections)
        return "the daemon has as many control connections as max_control_connections allows";
    if (uid != 0 && usage.connections >= conf->max_control_connections_per_user)
        return "this user has as many control connections as max_control_connections_per_user allows";
    return NULL;
}

uint64_t quotas_unsent_bytes(const struct conf *conf)
{
    return conf->max_bytes_per_user / UNSENT_SHARE;
}

uint64_t quotas_port_connections(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur / PORT_DESCRIPTOR_SHARE < PORT_CONNECTIONS_MAX)
        return limit.rlim_cur / PORT_DESCRIPTOR_SHARE;
    return PORT_CONNECTIONS_MAX;
}
