#include "daemon/sockets.h"

#include "daemon/base/folder.h"
#include "daemon/base/log.h"
#include "daemon/port.h"
#include "profile/util/memory.h"
#include "wire/socket_path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define OTHER_FOLDER "choose another folder with --socket-dir or HEAPSAMPLE_DIR"
#define LISTENER_FLAGS (LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC)

enum {
    FOLDER_MODE = 0755,
    SOCKET_MODE = 0666, /* any user may connect; what they may do is checked afterwards */
};

static int lock_folder(const char *dir)
{
    int error = folder_make(dir, FOLDER_MODE);
    int folder = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) {
        log_line(LOG_LEVEL_ERROR, "can't use the socket folder %s: %s; " OTHER_FOLDER, dir,
                 strerror(error ? error : errno));
        return -1;
    }
    if (folder_lock(folder))
        return folder;
    if (errno == EWOULDBLOCK)
        log_line(LOG_LEVEL_ERROR, "another daemon is already running in %s; stop it, or " OTHER_FOLDER, dir);
    else
        log_line(LOG_LEVEL_ERROR, "can't lock the socket folder %s: %s; " OTHER_FOLDER, dir, strerror(errno));
    close(folder);
    return -1;
}

/* Leaves alone a file of that name that is not a socket. */
static void remove_socket(int folder, const char *name)
{
    struct stat file;
    if (fstatat(folder, name, &file, AT_SYMLINK_NOFOLLOW) == 0 && S_ISSOCK(file.st_mode))
        unlinkat(folder, name, 0);
}

static void resume(int fd, short what, void *listener)
{
    (void)fd, (void)what;
    evconnlistener_enable(listener);
}

/* Without the pause, a daemon that is out of descriptors would spin on the connection that it can't accept. */
static void on_accept_error(struct evconnlistener *listener, void *context)
{
    (void)context;
    log_line(LOG_LEVEL_WARNING, "can't accept a connection: %s; trying again in a second", strerror(errno));
    struct event_base *base = evconnlistener_get_base(listener);
    if (event_base_once(base, -1, EV_TIMEOUT, resume, listener, &(struct timeval){.tv_sec = 1}) == 0)
        evconnlistener_disable(listener);
}

/* systemd, for one, listens without holding the folder's lock. */
static bool has_listener(const struct sockaddr_un *address)
{
    int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (probe < 0)
        return false;
    bool answers = connect(probe, (const struct sockaddr *)address, sizeof *address) == 0 || errno == EAGAIN;
    close(probe);
    return answers;
}

static struct evconnlistener *listen_at(struct event_base *base, int folder, const char *dir, const char *name)
{
    struct sockaddr_un address;
    wire_socket_address(&address, dir, name);
    if (has_listener(&address)) {
        log_line(LOG_LEVEL_ERROR,
                 "another program listens at %s, perhaps systemd; stop heapsampled.socket, or " OTHER_FOLDER,
                 address.sun_path);
        return NULL;
    }
    remove_socket(folder, name);
    mode_t mask = umask(~SOCKET_MODE & ACCESSPERMS);
    struct evconnlistener *listener = evconnlistener_new_bind(base, NULL, NULL, LISTENER_FLAGS, SOMAXCONN,
                                                              (const struct sockaddr *)&address, sizeof address);
    umask(mask);
    if (!listener)
        log_line(LOG_LEVEL_ERROR, "can't listen at %s: %s; " OTHER_FOLDER, address.sun_path,
                 errno == EADDRINUSE ? "a file is in the way" : strerror(errno));
    return listener;
}

static struct evconnlistener *adopt(struct event_base *base, int fd)
{
    struct evconnlistener *listener = evconnlistener_new(base, NULL, NULL, LISTENER_FLAGS, 0, fd);
    if (!listener)
        memory_exhausted();
    return listener;
}

static bool open_port(struct sockets *sockets, struct event_base *base, const struct conf *conf)
{
    int fd = port_open(conf);
    if (fd < 0)
        return false;
    sockets->port = adopt(base, fd);
    evconnlistener_set_error_cb(sockets->port, on_accept_error);
    return true;
}

bool sockets_open(struct sockets *sockets, struct event_base *base, const struct conf *conf,
                  const struct inherited *inherited)
{
    const char *dir = conf->socket_dir;
    struct sockaddr_un longest;
    if (!wire_socket_address(&longest, dir, WIRE_CONTROL_SOCKET)) {
        log_line(LOG_LEVEL_ERROR, "the path %s is too long for a socket; " OTHER_FOLDER, dir);
        return false;
    }
    /* Anyone can lock a folder that anyone can read, so it is locked only to make a socket in it. */
    bool all_inherited = inherited->agents >= 0 && inherited->control >= 0;
    int folder = all_inherited ? -1 : lock_folder(dir);
    if (folder < 0 && !all_inherited)
        return false;
    *sockets = (struct sockets){.folder = folder};
    /* In this order, so that whoever can connect to the control socket can start a JVM. */
    sockets->agents =
        inherited->agents >= 0 ? adopt(base, inherited->agents) : listen_at(base, folder, dir, WIRE_AGENT_SOCKET);
    if (sockets->agents)
        sockets->control = inherited->control >= 0 ? adopt(base, inherited->control)
                                                   : listen_at(base, folder, dir, WIRE_CONTROL_SOCKET);
    sockets->made_agents = sockets->agents && inherited->agents < 0;
    sockets->made_control = sockets->control && inherited->control < 0;
    if (sockets->control && (!*conf->listen || open_port(sockets, base, conf))) {
        evconnlistener_set_error_cb(sockets->agents, on_accept_error);
        evconnlistener_set_error_cb(sockets->control, on_accept_error);
        return true;
    }
    sockets_abandon(sockets);
    return false;
}

void sockets_abandon(struct sockets *sockets)
{
    if (sockets->agents)
        evconnlistener_free(sockets->agents);
    if (sockets->control)
        evconnlistener_free(sockets->control);
    if (sockets->port)
        evconnlistener_free(sockets->port);
    sockets_remove(sockets);
}

void sockets_remove(struct sockets *sockets)
{
    if (sockets->made_control)
        remove_socket(sockets->folder, WIRE_CONTROL_SOCKET);
    if (sockets->made_agents)
        remove_socket(sockets->folder, WIRE_AGENT_SOCKET);
    if (sockets->folder >= 0)
        close(sockets->folder);
}
