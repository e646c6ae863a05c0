#include "wire/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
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

/* Returns what follows the digits, or NULL when there are none or they overflow. */
static const char *read_digits(const char *text, uint64_t *value)
{
    const char *at = text;
    for (*value = 0; *at >= '0' && *at <= '9'; at++) {
        if (__builtin_mul_overflow(*value, 10, value) || __builtin_add_overflow(*value, *at - '0', value))
            return NULL;
    }
    return at > text ? at : NULL;
}

bool wire_parse_count(const char *text, uint64_t most, uint64_t *count)
{
    uint64_t value = 0;
    const char *rest = read_digits(text, &value);
    if (!rest || *rest || value > most)
        return false;
    *count = value;
    return true;
}

bool wire_parse_size(const char *text, uint64_t most, uint64_t *bytes)
{
    static const char letters[] = "kKmMgGtT";
    uint64_t value = 0;
    const char *unit = read_digits(text, &value);
    if (!unit)
        return false;
    unit += strspn(unit, " ");
    const char *letter = *unit ? strchr(letters, *unit) : NULL;
    int shift = letter ? 10 * (int)((letter - letters) / 2 + 1) : 0;
    const char *rest = letter ? unit + 1 : unit;
    if (*rest && strcasecmp(rest, "b") != 0 && !(letter && strcasecmp(rest, "ib") == 0))
        return false;
    if (value > most >> shift)
        return false;
    *bytes = value << shift;
    return true;
}

const struct wire_unit wire_time_units[] = {
    {"d", 86400000}, {"h", 3600000}, {"min", 60000}, {"m", 60000}, {"s", 1000}, {"ms", 1}, {0}};

bool wire_parse_time(const char *text, uint64_t most, uint64_t *ms)
{
    uint64_t count = 0;
    const char *name = read_digits(text, &count);
    if (!name)
        return false;
    name += strspn(name, " \t");
    const struct wire_unit *unit = wire_time_units;
    while (unit->name && strcasecmp(name, unit->name) != 0)
        unit++;
    if (!unit->name && (*name || count))
        return false;
    return !__builtin_mul_overflow(count, unit->worth, ms) && *ms <= most;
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
