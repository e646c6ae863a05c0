/* Who is at the other end of a connection, and whose JVMs they may see and command. */
#ifndef DAEMON_BASE_ACCESS_H
#define DAEMON_BASE_ACCESS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct access {
    uid_t uid;
    bool all; /* root, the daemon's user, or a member of the group */
};

/* Asks the kernel who connected to a Unix socket. A group that does not exist has no members. */
bool access_of_peer(int fd, const char *group, struct access *access);

static inline bool access_allows(struct access access, int64_t owner)
{
    return access.all || owner == access.uid;
}

#endif
