#include "daemon/conf/address.h"

#include "wire/quantity.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_"

/* With or without a zone, as in fe80::1%eth0. */
static bool is_ipv6(const char *host)
{
    char bare[ADDRESS_HOST_SIZE];
    size_t length = strcspn(host, "%");
    snprintf(bare, sizeof bare, "%.*s", (int)length, host);
    const char *zone = host + length + (host[length] == '%');
    struct in6_addr parsed;
    return inet_pton(AF_INET6, bare, &parsed) == 1 && !zone[strspn(zone, NAME_CHARACTERS)];
}

bool address_parse(const char *text, struct address *address)
{
    bool bracketed = *text == '[';
    const char *host = text + bracketed;
    size_t length = bracketed ? strcspn(host, "]") : strspn(host, NAME_CHARACTERS);
    if (length >= sizeof address->host || (bracketed && !host[length]))
        return false;
    *address = (struct address){.port = ADDRESS_NO_PORT};
    memcpy(address->host, host, length);
    if (bracketed && !is_ipv6(address->host))
        return false;
    const char *rest = host + length + bracketed;
    if (!*rest)
        return true;
    uint64_t port = 0;
    if (*rest != ':' || !wire_parse_count(rest + 1, UINT16_MAX, &port))
        return false;
    address->port = (int)port;
    return true;
}
