#include "daemon/base/container.h"

#include "profile/util/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void container_id_in(const char *cgroups, char id[CONTAINER_ID_SIZE])
{
    *id = '\0';
    for (const char *at = cgroups; *at;) {
        size_t digits = strspn(at, "0123456789abcdef");
        if (digits == CONTAINER_ID_SIZE - 1)
            snprintf(id, CONTAINER_ID_SIZE, "%.*s", CONTAINER_ID_SIZE - 1, at);
        at += digits > 0 ? digits : 1;
    }
}

void container_id_of(pid_t pid, char id[CONTAINER_ID_SIZE])
{
    char text[4096] = "", *path = memory_format("/proc/%d/cgroup", pid);
    FILE *file = fopen(path, "re");
    free(path);
    if (file) {
        text[fread(text, 1, sizeof text - 1, file)] = '\0';
        fclose(file);
    }
    container_id_in(text, id);
}
