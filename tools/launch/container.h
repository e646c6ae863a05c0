/* Brings the library and the socket to a JVM whose container has neither. No link of the container's is followed. */
#ifndef TOOLS_LAUNCH_CONTAINER_H
#define TOOLS_LAUNCH_CONTAINER_H

#include "tools/launch/attachable.h"

/* As jattach_load. A JVM that can't see `library` gets a copy of the build for its C library, until it has loaded it.
 */
int container_load(const struct attachable *jvm, const char *library, const char *agent_options, int *answer);

/*
 * Mounts the agents' socket of `dir`, and not its control socket, into a new folder of the process, for good. Returns a
 * new string, that folder as the process calls it, or says why not and returns NULL.
 */
char *container_lend_socket(int pid, const char *dir);

#endif
