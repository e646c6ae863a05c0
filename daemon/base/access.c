#include "daemon/base/access.h"

#include "daemon/base/group_watch.h"
#include "profile/util/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

/* The first call only learns the size, unless the peer has no supplementary groups. */
static bool has_supplementary(int fd, gid_t wanted)
{
    socklen_t size = 0;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERGROUPS, NULL, &size) == 0 || errno != ERANGE)
        return false;
    gid_t *groups = memory_new(1, size);
    bool found = false;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERGROUPS, groups, &size) == 0) {
        for (size_t i = 0; i < size / sizeof *groups; i++)
            found |= groups[i] == wanted;
    }
    free(groups);
    return found;
}

static bool is_member(int fd, const struct ucred *peer, const char *name)
{
    gid_t id = 0;
    return group_watch_id(name, &id) && (id == peer->gid || has_supplementary(fd, id));
}

bool access_of_peer(int fd, const char *group, struct access *access)
{
    struct ucred peer;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) != 0)
        return false;
    *access = (struct access){peer.uid, peer.uid == 0 || peer.uid == geteuid() || is_member(fd, &peer, group)};
    return true;
}
