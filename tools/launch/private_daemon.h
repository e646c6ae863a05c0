/* A heapsampled in a temporary folder, for one `run`. */
#ifndef TOOLS_LAUNCH_PRIVATE_DAEMON_H
#define TOOLS_LAUNCH_PRIVATE_DAEMON_H

#include <stdbool.h>
#include <sys/types.h>

struct private_daemon {
    char *dir;
    pid_t pid;
};

/* Returns once it answers, or says why not and returns false. Call private_daemon_stop either way. */
bool private_daemon_start(struct private_daemon *daemon);

/* Ends it and removes its folder. */
void private_daemon_stop(struct private_daemon *daemon);

#endif
