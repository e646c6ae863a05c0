#include "daemon/agents/sessions.h"

#include "daemon/agents/session.h"
#include "daemon/base/health.h"
#include "daemon/state/archive.h"
#include "profile/util/memory.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    DRAIN_READS = 8 /* more than a socket holds */
};

/* Drops the user's largest connection if all of them together hold too much. */
static void check_share(struct session *grown)
{
    struct sessions *all = grown->all;
    struct session *largest = grown;
    uint64_t total = 0;
    for (struct session *session = all->list; session; session = session->next) {
        if (!session->jvm || session->peer.uid != grown->peer.uid)
            continue;
        session->checked_bytes = feed_measure(&session->feed);
        total += session->checked_bytes;
        largest = session->checked_bytes > largest->checked_bytes ? session : largest;
    }
    if (total <= all->registry->conf->max_bytes_per_user)
        return;
    throttle_allows(&all->barred, largest->peer.uid, largest->jvm->agent_id, 1);
    largest->fault = "its user's JVMs take more memory than max_memory_per_user allows, and it is the largest; it may "
                     "return in a minute";
    session_close(all, largest);
}

static void on_readable(int fd, short what, void *context)
{
    (void)fd, (void)what;
    struct session *session = context;
    if (!session_receive(session))
        session_close(session->all, session);
    else if (session->jvm && feed_measure(&session->feed) > session->checked_bytes + SESSION_READ_SIZE)
        check_share(session);
}

/* NULL when there is room. Connections that have not been greeted count too. */
static const char *refusal_for(const struct sessions *all, uid_t uid)
{
    uint64_t everybody = 0;
    uint64_t own = 0;
    for (const struct session *session = all->list; session; session = session->next) {
        everybody++;
        own += session->peer.uid == uid;
    }
    if (own >= all->registry->conf->max_jvms_per_user)
        return "its user has as many JVMs as max_jvms_per_user allows";
    return everybody >= all->registry->conf->max_jvms ? "the daemon has as many JVMs as max_jvms allows" : NULL;
}

static void on_accept(struct evconnlistener *listener, int fd, struct sockaddr *address, int length, void *context)
{
    (void)listener, (void)address, (void)length;
    struct sessions *all = context;
    struct ucred peer = {.uid = (uid_t)-1};
    bool known = getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0;
    const char *refusal = known ? refusal_for(all, peer.uid) : "the kernel does not tell whose it is";
    if (refusal) {
        health_count(HEALTH_AGENT_REFUSED);
        /* An agent that is refused comes back twice a second. */
        session_warn(all, &peer, "refused", refusal, 1);
        close(fd);
    } else {
        session_open(all, fd, peer, on_readable);
    }
}

struct sessions *sessions_new(struct evconnlistener *listener, struct registry *registry)
{
    struct sessions *sessions = memory_new(1, sizeof *sessions);
    sessions->listener = listener;
    sessions->registry = registry;
    evconnlistener_set_cb(listener, on_accept, sessions);
    return sessions;
}

void sessions_drain(struct sessions *sessions)
{
    for (struct session *session = sessions->list, *next = NULL; session; session = next) {
        next = session->next;
        /* One that has not greeted could retire another, under this loop. */
        bool open = true;
        for (int reads = 0; session->jvm && open && reads < DRAIN_READS; reads++) {
            if (session->waiting)
                archive_finish_incidents(sessions->registry);
            open = session_receive(session);
        }
        if (!open)
            session_close(sessions, session);
    }
}

void sessions_free(struct sessions *sessions)
{
    evconnlistener_free(sessions->listener);
    while (sessions->list)
        session_close(sessions, sessions->list);
    free(sessions);
}
