#include "tools/launch/installed.h"

#include "profile/util/memory.h"
#include "tools/cli/message.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char *own_folder(void)
{
    char *path = realpath("/proc/self/exe", NULL);
    if (!path)
        return memory_format("%s", BINDIR);
    *strrchr(path, '/') = '\0';
    return path;
}

static char *require(char *path, int access_mode, const char *what)
{
    if (access(path, access_mode) == 0)
        return path;
    message("can't use %s at %s: %s; install heapsample with 'make install'", what, path, strerror(errno));
    free(path);
    return NULL;
}

/* The agent's path if `folder` ends with BINDIR from its `skip`th byte on, else NULL. */
static char *agent_beside(const char *folder, size_t skip)
{
    const char *bin = &BINDIR[skip];
    if (strlen(folder) < strlen(bin) || strcmp(folder + strlen(folder) - strlen(bin), bin) != 0)
        return NULL;
    return memory_format("%.*s%s/libheapsample.so", (int)(strlen(folder) - strlen(bin)), folder, &PKGLIBDIR[skip]);
}

/* The length of the folders that BINDIR and PKGLIBDIR both start with. */
static size_t prefix_length(void)
{
    size_t length = 0;
    for (size_t i = 0; BINDIR[i] && BINDIR[i] == PKGLIBDIR[i]; i++) {
        if (BINDIR[i] == '/')
            length = i;
    }
    return length;
}

char *installed_agent(void)
{
    char *folder = own_folder();
    char *path = agent_beside(folder, prefix_length());
    free(folder);
    if (!path || access(path, F_OK) != 0) {
        free(path);
        path = memory_format("%s/libheapsample.so", PKGLIBDIR);
    }
    return require(path, R_OK, "the agent");
}

char *installed_daemon(void)
{
    char *folder = own_folder();
    char *path = memory_format("%s/heapsampled", folder);
    free(folder);
    return require(path, X_OK, "the daemon");
}
