#include "wire/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

enum {
    SEARCH_S = 120 /* an agent starts no pass after 60 s; the rest is for a loaded host */
};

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

bool wire_parse_pause(const char *text, uint64_t *ms)
{
    return (wire_parse_count(text, WIRE_PAUSE_MAX_MS, ms) || wire_parse_time(text, WIRE_PAUSE_MAX_MS, ms)) &&
           *ms >= WIRE_PAUSE_MIN_MS;
}

int wire_search_seconds(uint64_t max_pause_ms)
{
    return SEARCH_S + (int)(max_pause_ms / 1000);
}

bool wire_is_jdk_class(const char *name)
{
    static const char *const packages[] = {"java.", "javax.", "jdk.", "sun.", "com.sun."};
    for (size_t i = 0; i < sizeof packages / sizeof packages[0]; i++) {
        if (strncmp(name, packages[i], strlen(packages[i])) == 0)
            return true;
    }
    return false;
}
