#include "daemon/sockets.h"

#include "daemon/log.h"
#include "profile/memory.h"
#include "wire/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define OTHER_FOLDER "choose another folder with --socket-dir or HEAPSAMPLE_DIR"

enum {
    FOLDER_MODE = 0755,
    AGENT_MODE = 0666,   /* any user's JVM may connect */
    CONTROL_MODE = 0600, /* it shows and commands all of them */
};

/* Makes the parents too. Returns 0 or an errno. */
static int make_folder(const char *dir)
{
    char *path = memory_format("%s/", dir);
    int error = 0;
    for (char *slash = strchr(path + 1, '/'); slash && !error; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(path, FOLDER_MODE) != 0 && errno != EEXIST)
            error = errno;
        *slash = '/';
    }
    free(path);
    return error;
}

static int lock_folder(const char *dir)
{
    int error = make_folder(dir);
    int folder = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) {
        log_line(LOG_LEVEL_ERROR, "can't use the socket folder %s: %s; " OTHER_FOLDER, dir,
                 strerror(error ? error : errno));
        return -1;
    }
    if (flock(folder, LOCK_EX | LOCK_NB) == 0)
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

static void remove_both(int folder)
{
    remove_socket(folder, WIRE_CONTROL_SOCKET);
    remove_socket(folder, WIRE_AGENT_SOCKET);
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

static struct evconnlistener *listen_at(struct event_base *base, const struct sockaddr_un *address, mode_t mode)
{
    mode_t mask = umask(~mode & ACCESSPERMS);
    struct evconnlistener *listener =
        evconnlistener_new_bind(base, NULL, NULL, LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC, SOMAXCONN,
                                (const struct sockaddr *)address, sizeof *address);
    umask(mask);
    if (listener)
        evconnlistener_set_error_cb(listener, on_accept_error);
    else
        log_line(LOG_LEVEL_ERROR, "can't listen at %s: %s; " OTHER_FOLDER, address->sun_path,
                 errno == EADDRINUSE ? "a file is in the way" : strerror(errno));
    return listener;
}

bool sockets_open(struct sockets *sockets, struct event_base *base, const char *dir)
{
    struct sockaddr_un agents;
    struct sockaddr_un control;
    if (!wire_socket_address(&agents, dir, WIRE_AGENT_SOCKET) ||
        !wire_socket_address(&control, dir, WIRE_CONTROL_SOCKET)) {
        log_line(LOG_LEVEL_ERROR, "the path %s is too long for a socket; " OTHER_FOLDER, dir);
        return false;
    }
    sockets->folder = lock_folder(dir);
    if (sockets->folder < 0)
        return false;
    remove_both(sockets->folder);
    /* In this order, so that whoever sees the control socket can start a JVM. */
    sockets->agents = listen_at(base, &agents, AGENT_MODE);
    sockets->control = sockets->agents ? listen_at(base, &control, CONTROL_MODE) : NULL;
    if (sockets->control)
        return true;
    if (sockets->agents)
        evconnlistener_free(sockets->agents);
    sockets_remove(sockets);
    return false;
}

void sockets_remove(struct sockets *sockets)
{
    remove_both(sockets->folder);
    close(sockets->folder);
}
