/* HOST:PORT, as the setting `listen` and a Host header spell it. */
#ifndef DAEMON_CONF_ADDRESS_H
#define DAEMON_CONF_ADDRESS_H

#include <stdbool.h>

enum {
    ADDRESS_HOST_SIZE = 256,
    ADDRESS_TEXT_SIZE = ADDRESS_HOST_SIZE + sizeof "[]:65535",
    ADDRESS_NO_PORT = -1,
};

struct address {
    char host[ADDRESS_HOST_SIZE]; /* without brackets; may be empty */
    int port;                     /* or ADDRESS_NO_PORT */
};

/* Takes a name, an IPv4 address or an IPv6 address in brackets, and then :PORT. Either part may be missing. */
bool address_parse(const char *text, struct address *address);

#endif
