/* A heapsampled in a temporary folder, for one command. Neither outlives that, even if it is killed. */
#ifndef TOOLS_LAUNCH_PRIVATE_DAEMON_H
#define TOOLS_LAUNCH_PRIVATE_DAEMON_H

#include "tools/launch/private_folder.h"

struct private_daemon {
    struct private_folder folder; /* of its sockets */
    struct private_folder files;  /* its log and state, if the other is in a JVM's reach; else zeroed */
    pid_t pid;
};

/*
 * `jvm` is the pid of the process that must see its folder, or 0 for our children. Returns once it answers, or says why
 * not and returns false. Call private_daemon_stop either way.
 */
bool private_daemon_start(struct private_daemon *daemon, int jvm);

/* Until it is stopped, a signal that ends us waits for its folder to go. `daemon` may be zeroed, and must not move. */
void private_daemon_stop_on_signals(struct private_daemon *daemon);

/* Ends it and removes its folder. Takes one that is zeroed. */
void private_daemon_stop(struct private_daemon *daemon);

#endif
