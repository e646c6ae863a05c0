/* Which container a process is in, as the name of its cgroup tells. */
#ifndef DAEMON_BASE_CONTAINER_H
#define DAEMON_BASE_CONTAINER_H

#include <stddef.h>
#include <sys/types.h>

enum {
    CONTAINER_ID_SIZE = 65
};

/* The last run of exactly 64 hex digits in the text of /proc/PID/cgroup, or "". Every common runtime puts its id there.
 */
void container_id_in(const char *cgroups, char id[CONTAINER_ID_SIZE]);

void container_id_of(pid_t pid, char id[CONTAINER_ID_SIZE]);

#endif
