#include "wire/socket_path.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>

const char *wire_default_dir(void)
{
    const char *dir = getenv("HEAPSAMPLE_DIR");
    return dir && *dir ? dir : WIRE_SYSTEM_DIR;
}

bool wire_socket_address(struct sockaddr_un *address, const char *dir, const char *name)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    int length = snprintf(address->sun_path, sizeof address->sun_path, "%s/%s", dir, name);
    return length > 0 && (size_t)length < sizeof address->sun_path;
}
