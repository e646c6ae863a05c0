#include "agent/base/wakeup.h"

#include <poll.h>
#include <stddef.h>
#include <sys/eventfd.h>

bool bell_open(struct bell *bell)
{
    bell->fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return bell->fd >= 0;
}

void bell_ring(const struct bell *bell)
{
    eventfd_write(bell->fd, 1);
}

bool bell_wait(const struct bell *bell, int timeout_ms)
{
    struct pollfd ring = {.fd = bell->fd, .events = POLLIN};
    eventfd_t rings = 0;
    if (poll(&ring, 1, timeout_ms) > 0 && eventfd_read(bell->fd, &rings) != 0)
        poll(NULL, 0, timeout_ms); /* the host closed our descriptor: don't spin */
    return rings > 0;
}
