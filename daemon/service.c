#include "daemon/service.h"

#include "daemon/base/clocks.h"
#include "daemon/base/log.h"
#include "profile/util/memory.h"
#include "wire/socket_path.h"

#include <inttypes.h>
#include <string.h>
#include <sys/socket.h>
#include <systemd/sd-daemon.h>

enum {
    SECOND_US = 1000000,
    FEEDS_PER_PERIOD = 4,
};

static bool inherit(struct inherited *inherited, int fd)
{
    struct sockaddr_un address = {0};
    socklen_t size = sizeof address - 1; /* keeps the path terminated */
    if (sd_is_socket_unix(fd, SOCK_STREAM, 1, NULL, 0) <= 0 || getsockname(fd, (struct sockaddr *)&address, &size) != 0)
        return false;
    char *slash = strrchr(address.sun_path, '/');
    const char *name = slash ? slash + 1 : address.sun_path;
    const char *dir = !slash ? "." : slash == address.sun_path ? "/" : address.sun_path;
    int *place = strcmp(name, WIRE_AGENT_SOCKET) == 0     ? &inherited->agents
                 : strcmp(name, WIRE_CONTROL_SOCKET) == 0 ? &inherited->control
                                                          : NULL;
    if (slash)
        *slash = '\0';
    if (!place || *place >= 0 || (*inherited->dir && strcmp(dir, inherited->dir) != 0))
        return false;
    *place = fd;
    memcpy(inherited->dir, dir, strlen(dir) + 1);
    return evutil_make_socket_nonblocking(fd) == 0;
}

bool service_inherit(struct inherited *inherited)
{
    *inherited = (struct inherited){.agents = -1, .control = -1};
    int count = sd_listen_fds(true);
    bool usable = count >= 0;
    for (int i = 0; usable && i < count; i++)
        usable = inherit(inherited, SD_LISTEN_FDS_START + i);
    if (!usable)
        log_line(LOG_LEVEL_ERROR, "can't use the sockets from systemd; ListenStream= must name " WIRE_AGENT_SOCKET
                                  " and " WIRE_CONTROL_SOCKET " in one folder, with Accept=no");
    return usable;
}

void service_ready(void)
{
    sd_notify(false, "READY=1");
}

void service_reloading(void)
{
    sd_notifyf(false, "RELOADING=1\nMONOTONIC_USEC=%" PRId64, clocks_ns(CLOCK_MONOTONIC) / 1000);
}

void service_stopping(void)
{
    sd_notify(false, "STOPPING=1");
}

static void feed(int fd, short what, void *context)
{
    (void)fd, (void)what, (void)context;
    sd_notify(false, "WATCHDOG=1");
}

struct event *service_watchdog(struct event_base *base)
{
    uint64_t period = 0;
    if (sd_watchdog_enabled(false, &period) <= 0)
        return NULL;
    period /= FEEDS_PER_PERIOD;
    struct timeval pause = {.tv_sec = (time_t)(period / SECOND_US), .tv_usec = (suseconds_t)(period % SECOND_US)};
    struct event *event = event_new(base, -1, EV_PERSIST, feed, NULL);
    if (!event || event_add(event, &pause) != 0)
        memory_exhausted();
    return event;
}
