#include "agent/ledger/visit.h"

#include "wire/socket_path.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct visit visit_read(const char *options)
{
    if (!options || strncmp(options, WIRE_VISIT_OPTION, strlen(WIRE_VISIT_OPTION)) != 0)
        return (struct visit){.options = options};
    const char *folder = options + strlen(WIRE_VISIT_OPTION);
    struct visit visit = {.asked = true, .options = strchr(folder, ',')};
    snprintf(visit.folder, sizeof visit.folder, "%.*s", (int)strcspn(folder, ","), folder);
    return visit;
}

/* Without links, since the command may be root's, which follows none of ours. */
static void tell_home(const struct visit *visit, struct sockaddr_un home)
{
    char path[sizeof visit->folder + sizeof WIRE_VISIT_HOME_FILE];
    snprintf(path, sizeof path, "%s/" WIRE_VISIT_HOME_FILE, visit->folder);
    char *folder = realpath(dirname(home.sun_path), NULL);
    int file = folder ? open(path, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC) : -1;
    if (file >= 0) {
        dprintf(file, "%s", folder);
        close(file);
    }
    free(folder);
}

enum wire_visit_answer visit_begin(const struct visit *visit, struct sender *sender, struct sockaddr_un home)
{
    struct sockaddr_un address;
    if (!wire_socket_address(&address, visit->folder, WIRE_AGENT_SOCKET))
        return WIRE_VISIT_UNREACHABLE;
    enum wire_visit_answer answer = sender_visit(sender, address);
    if (answer == WIRE_VISIT_AT_HOME)
        tell_home(visit, home);
    return answer;
}
