#include "agent/base/wakeup.h"

#include <poll.h>
#include <stddef.h>
#include <sys/eventfd.h>

bool wakeup_open(struct wakeup *wakeup)
{
    wakeup->fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return wakeup->fd >= 0;
}

void wakeup_send(const struct wakeup *wakeup)
{
    eventfd_write(wakeup->fd, 1);
}

bool wakeup_wait(const struct wakeup *wakeup, int timeout_ms)
{
    struct pollfd pending = {.fd = wakeup->fd, .events = POLLIN};
    eventfd_t count = 0;
    if (poll(&pending, 1, timeout_ms) > 0 && eventfd_read(wakeup->fd, &count) != 0)
        poll(NULL, 0, timeout_ms); /* the host closed our descriptor: don't spin */
    return count > 0;
}
