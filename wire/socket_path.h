/* Where the daemon's sockets are. */
#ifndef WIRE_SOCKET_PATH_H
#define WIRE_SOCKET_PATH_H

#include <stdbool.h>
#include <sys/un.h>

#define WIRE_SYSTEM_DIR "/run/heapsample"
#define WIRE_AGENT_SOCKET "agent.sock"
#define WIRE_CONTROL_SOCKET "control.sock"

/* $HEAPSAMPLE_DIR unless that is unset or empty, else /run/heapsample. */
const char *wire_default_dir(void);

/* The address of the socket `name` in `dir`. False when the path is too long for a Unix socket. */
bool wire_socket_address(struct sockaddr_un *address, const char *dir, const char *name);

#endif
