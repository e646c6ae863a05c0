#include "daemon/port.h"

#include "daemon/base/log.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Returns -1 and sets errno on failure. */
static int listen_at(const struct addrinfo *place)
{
    int fd = socket(place->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return -1;
    const int on = 1, off = 0;
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    if (place->ai_family == AF_INET6)
        setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof off);
    if (bind(fd, place->ai_addr, place->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0)
        return fd;
    int error = errno;
    close(fd);
    errno = error;
    return -1;
}

/* Takes the first address that this host has, of the preferred family if it can. */
static int listen_at_one(const struct addrinfo *places, int preferred)
{
    for (int others = 0; others < 2; others++) {
        for (const struct addrinfo *place = places; place; place = place->ai_next) {
            if ((place->ai_family != preferred) != others)
                continue;
            int fd = listen_at(place);
            if (fd >= 0 || (errno != EAFNOSUPPORT && errno != EADDRNOTAVAIL))
                return fd;
        }
    }
    return -1;
}

static const char *advice_for(int error)
{
    if (error == EAFNOSUPPORT || error == EPERM)
        return "under systemd, the drop-in listen.conf must open the network";
    if (error == EADDRNOTAVAIL)
        return "give an address of this host, such as 127.0.0.1";
    return error == EACCES ? "choose a port above 1023" : "choose another port";
}

int port_open(const struct conf *conf)
{
    struct address address = {0};
    address_parse(conf->listen, &address);
    char service[NI_MAXSERV];
    snprintf(service, sizeof service, "%d", address.port);
    struct addrinfo wanted = {.ai_flags = AI_PASSIVE | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM}, *places = NULL;
    int failure = getaddrinfo(*address.host ? address.host : NULL, service, &wanted, &places);
    if (failure) {
        log_line(LOG_LEVEL_ERROR, "can't listen at %s: %s; %s", conf->listen, gai_strerror(failure),
                 advice_for(EADDRNOTAVAIL));
        return -1;
    }
    /* IPv6's wildcard takes IPv4 too. */
    int fd = listen_at_one(places, *address.host ? AF_INET : AF_INET6);
    if (fd < 0)
        log_line(LOG_LEVEL_ERROR, "can't listen at %s: %s; %s", conf->listen, strerror(errno), advice_for(errno));
    freeaddrinfo(places);
    return fd;
}

void port_announce(int fd, const struct conf *conf)
{
    struct sockaddr_storage own = {0};
    socklen_t size = sizeof own;
    char host[NI_MAXHOST] = "?", service[NI_MAXSERV] = "?";
    if (getsockname(fd, (struct sockaddr *)&own, &size) == 0)
        getnameinfo((struct sockaddr *)&own, size, host, sizeof host, service, sizeof service,
                    NI_NUMERICHOST | NI_NUMERICSERV);
    bool ipv6 = own.ss_family == AF_INET6;
    log_line(LOG_LEVEL_INFO, "serving http://%s%s%s:%s to %s", ipv6 ? "[" : "", host, ipv6 ? "]" : "", service,
             conf_waives_token(conf) ? "anyone, without a token" : "those who have the token");
}
