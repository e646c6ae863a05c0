/* The TCP port's listening socket. */
#ifndef DAEMON_PORT_H
#define DAEMON_PORT_H

#include "daemon/conf/conf.h"

/* Returns a socket that listens at conf->listen and does not block. Logs why when it returns -1. */
int port_open(const struct conf *conf);

/* Logs the address that the socket has got, and who may use it. */
void port_announce(int fd, const struct conf *conf);

#endif
