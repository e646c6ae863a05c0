#include "daemon/session.h"

#include "daemon/archive.h"
#include "daemon/feed.h"
#include "daemon/health.h"
#include "daemon/log.h"
#include "daemon/throttle.h"
#include "profile/memory.h"
#include "profile/text.h"
#include "wire/decode.h"
#include "wire/encode.h"
#include "wire/settings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <utlist.h>

enum {
    LATE_MS = 60 * 1000,
    DRAIN_READS = 8,       /* more than a socket holds */
    COMMANDS_MAX = 64,     /* unanswered, for each agent */
    PATIENCE_S = 10,       /* for the greeting, the rest of a record, or the next record of a replay */
    LINES_BURST = 10,      /* about one user's connections that are dropped for one reason */
    READ_SIZE = 64 * 1024, /* at a turn, so that no agent keeps the others waiting */
};

struct sessions {
    struct evconnlistener *listener;
    struct registry *registry;
    struct session *list;
    struct throttle lines;  /* by reason */
    struct throttle barred; /* by agent id: those that were dropped for their size */
    struct wire_lists lists;
};

/* A command that has not been answered. */
struct pending {
    struct pending *prev, *next;
    struct session *session;
    uint64_t id;
    struct event *deadline;
    session_done_fn *done;
    void *context;
};

struct session {
    struct session *prev, *next;
    struct sessions *all;
    int fd;
    struct ucred peer;
    struct event *readable, *deadline;
    struct wire_buffer input;
    struct wire_decoder decoder;
    struct jvm *jvm; /* NULL before the greeting */
    struct feed feed;
    struct pending *pending;
    size_t pending_count;
    uint64_t last_command;
    struct search *search; /* the one that has not been answered, or NULL */
    uint64_t search_command;
    size_t checked_bytes; /* its size when its user's share was last checked */
    bool said_goodbye, barred;
    const char *fault; /* why it is being dropped; static */
};

static struct event *watch(struct session *session, int fd, event_callback_fn callback, void *context, int patience_s)
{
    struct event_base *base = evconnlistener_get_base(session->all->listener);
    struct event *event = event_new(base, fd, fd < 0 ? 0 : EV_READ | EV_PERSIST, callback, context);
    if (!event || event_add(event, fd < 0 ? &(struct timeval){.tv_sec = patience_s} : NULL) != 0)
        memory_exhausted();
    return event;
}

static void finish(struct session *session, struct pending *pending, enum session_outcome outcome, const char *refusal)
{
    DL_DELETE(session->pending, pending);
    session->pending_count--;
    event_free(pending->deadline);
    pending->done(pending->context, outcome, refusal);
    free(pending);
}

/* An agent that is refused comes back twice a second, so few lines are written for each user and reason. */
static void warn(struct sessions *all, const struct ucred *peer, const char *what, const char *why, uint64_t burst)
{
    if (throttle_allows(&all->lines, peer->uid, (uintptr_t)why, burst))
        log_line(LOG_LEVEL_WARNING, "%s the connection of pid %d (uid %u): %s", what, peer->pid, peer->uid, why);
}

static void log_end(const struct session *session)
{
    if (session->barred)
        return;
    const struct facts *facts = session->jvm ? session->jvm->facts : NULL;
    if (session->fault)
        warn(session->all, &session->peer, "dropped", session->fault, LINES_BURST);
    else if (facts)
        log_line(LOG_LEVEL_INFO, "%s (pid %d, id %s) %s", facts->name, session->peer.pid, facts->id,
                 session->said_goodbye ? "exited" : "is disconnected");
}

static void close_session(struct sessions *all, struct session *session)
{
    log_end(session);
    if (session->fault)
        health_count(session->barred ? HEALTH_AGENT_REFUSED : HEALTH_AGENT_DROPPED);
    if (session->jvm) {
        feed_close(&session->feed);
        session->jvm->session = NULL;
        registry_end(all->registry, session->jvm, session->said_goodbye ? FACT_EXITED : FACT_LOST);
        archive_save(all->registry, session->jvm);
    }
    while (session->pending)
        finish(session, session->pending, SESSION_ENDED, NULL);
    search_free(session->search);
    event_free(session->readable);
    event_free(session->deadline);
    close(session->fd);
    wire_buffer_release(&session->input);
    DL_DELETE(all->list, session);
    free(session);
}

static bool receive(struct session *session);

/* Takes what an agent sent before it reconnected. The shutdown makes that finite. */
static void retire(struct session *old)
{
    shutdown(old->fd, SHUT_RD);
    while (receive(old))
        continue;
    close_session(old->all, old);
}

static const char *greet(struct session *session, const struct wire_hello *hello)
{
    if (hello->version != WIRE_VERSION)
        return "its agent speaks another version of the protocol; install the same release of both";
    session->barred = throttle_remembers(&session->all->barred, session->peer.uid, hello->id);
    if (session->barred)
        return "it was dropped for its size less than a minute ago";
    struct jvm *known = registry_recognize(session->all->registry, hello->id, session->peer.uid);
    if (known && known->session)
        retire(known->session);
    struct jvm *jvm = registry_arrive(session->all->registry, hello, &session->peer);
    if (known && !jvm->file.checkpoint)
        archive_save(session->all->registry, jvm); /* a checkpoint replaces its post-mortem */
    jvm->session = session;
    session->jvm = jvm;
    session->feed.store = jvm->store;
    log_line(LOG_LEVEL_INFO, "%s (pid %d, id %s) %s", jvm->facts->name, session->peer.pid, jvm->facts->id,
             known ? "reconnected" : "connected");
    return NULL;
}

/* An agent answers in order, so a reply to a later command means that the search's own was lost. */
static void end_search(struct session *session, const struct wire_reply *reply)
{
    struct profile *profile = session->jvm->store->profile;
    if (reply->id == session->search_command && reply->error.length == 0) {
        struct holders *holders = search_finish(session->search, profile->facts.time_ms);
        if (holders) {
            holders_free(profile->holders);
            profile->holders = holders;
            archive_save(session->all->registry, session->jvm); /* it cost pauses, so it waits for no interval */
        } else {
            session->fault = "it answered a search without saying how that ended";
        }
    }
    search_free(session->search);
    session->search = NULL;
}

/* A reply that comes too late has nobody waiting for it. */
static void take_reply(struct session *session, const struct wire_reply *reply)
{
    if (session->search && reply->id >= session->search_command)
        end_search(session, reply);
    struct pending *pending = NULL;
    DL_SEARCH_SCALAR(session->pending, pending, id, reply->id);
    if (!pending || session->fault)
        return;
    char refusal[WIRE_TEXT_MAX + 1];
    text_clean(refusal, sizeof refusal, reply->error.bytes, reply->error.length);
    finish(session, pending, reply->error.length > 0 ? SESSION_REFUSED : SESSION_DONE, refusal);
}

/* One that a replay repeats, or tells of late, is no occasion for a snapshot: the heap has moved on. */
static const char *take_out_of_memory(struct session *session, const struct wire_record *record)
{
    struct jvm *jvm = session->jvm;
    int64_t now_ms = (int64_t)time(NULL) * 1000;
    int64_t known = jvm->facts->out_of_memory_errors;
    const char *fault = feed_apply(&session->feed, record);
    int64_t at_ms = jvm->facts->out_of_memory_ms;
    bool fresh = jvm->facts->out_of_memory_errors > known && now_ms - at_ms < LATE_MS;
    int64_t pause_ms = (int64_t)session->all->registry->conf->out_of_memory_interval_ms;
    if (!fault && fresh && (jvm->incident_ms == 0 || now_ms - jvm->incident_ms >= pause_ms)) {
        jvm->incident_ms = now_ms;
        archive_save_incident(session->all->registry, jvm);
    }
    return fault;
}

static void take_record(struct session *session, const struct wire_record *record)
{
    if (!session->jvm)
        session->fault = greet(session, &record->hello);
    else if (record->type == WIRE_REPLY)
        take_reply(session, &record->reply);
    else if (record->type == WIRE_GOODBYE)
        session->said_goodbye = true;
    else if (session->search && (record->type == WIRE_CHAIN || record->type == WIRE_WALK))
        session->fault = search_take(session->search, record);
    else if (record->type == WIRE_OUT_OF_MEMORY)
        session->fault = take_out_of_memory(session, record);
    else
        session->fault = feed_apply(&session->feed, record);
}

/* Silence between records is no fault: the JVM may be stopped or in a long pause. */
static void set_deadline(struct session *session, bool progressed)
{
    if (session->jvm && session->input.length == 0 && !session->feed.store->replaying)
        event_del(session->deadline);
    else if (progressed || !evtimer_pending(session->deadline, NULL))
        event_add(session->deadline, &(struct timeval){.tv_sec = PATIENCE_S});
}

/* Takes the whole records of the input, and keeps the rest. Returns false when the session is over. */
static bool take_records(struct session *session)
{
    struct wire_buffer *input = &session->input;
    size_t at = 0;
    while (!session->fault && !session->said_goodbye) {
        struct wire_record record;
        size_t used = 0;
        if (!session->jvm && input->bytes[0] != WIRE_HELLO) {
            session->fault = "it did not begin with an agent's greeting";
            break;
        }
        enum wire_result result = wire_decode(&session->decoder, input->bytes + at, input->length - at, &record, &used);
        if (result == WIRE_INCOMPLETE) {
            input->length -= at;
            memmove(input->bytes, input->bytes + at, input->length);
            set_deadline(session, at > 0);
            return true;
        }
        at += used;
        if (result == WIRE_INVALID)
            session->fault = session->decoder.error;
        else if (result == WIRE_DECODED)
            take_record(session, &record);
    }
    return false;
}

/* Reads once. Returns false when the session is over; the kernel reports the end only after the last byte. */
static bool receive(struct session *session)
{
    uint8_t *room = wire_buffer_reserve(&session->input, READ_SIZE);
    if (!room)
        memory_exhausted();
    ssize_t size = read(session->fd, room, READ_SIZE);
    if (size <= 0)
        return size < 0 && (errno == EAGAIN || errno == EINTR);
    session->input.length += (size_t)size;
    return take_records(session);
}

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
    close_session(all, largest);
}

static void on_readable(int fd, short what, void *context)
{
    (void)fd, (void)what;
    struct session *session = context;
    if (!receive(session))
        close_session(session->all, session);
    else if (session->jvm && feed_measure(&session->feed) > session->checked_bytes + READ_SIZE)
        check_share(session);
}

/* Input that waits to be read means that it was the daemon that stalled. */
static void on_stalled(int fd, short what, void *context)
{
    (void)fd, (void)what;
    struct session *session = context;
    if (recv(session->fd, &(char){0}, 1, MSG_PEEK) > 0)
        return;
    session->fault = session->jvm ? "it stalled in the middle of a record or a replay" : "it sent no greeting";
    close_session(session->all, session);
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
    struct ucred peer;
    bool known = getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0;
    const char *refusal = known ? refusal_for(all, peer.uid) : NULL;
    if (refusal) {
        health_count(HEALTH_AGENT_REFUSED);
        warn(all, &peer, "refused", refusal, 1);
    }
    if (!known || refusal) {
        close(fd);
        return;
    }
    struct session *session = memory_new(1, sizeof *session);
    *session = (struct session){
        .all = all, .fd = fd, .peer = peer, .input.limit = 2 * WIRE_BODY_MAX, .decoder.lists = &all->lists};
    session->readable = watch(session, fd, on_readable, session, 0);
    session->deadline = watch(session, -1, on_stalled, session, PATIENCE_S);
    DL_APPEND(all->list, session);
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
        for (int reads = 0; session->jvm && open && reads < DRAIN_READS; reads++)
            open = receive(session);
        if (!open)
            close_session(sessions, session);
    }
}

void sessions_free(struct sessions *sessions)
{
    evconnlistener_free(sessions->listener);
    while (sessions->list)
        close_session(sessions, sessions->list);
    free(sessions);
}

static void on_silence(int fd, short what, void *context)
{
    (void)fd, (void)what;
    struct pending *pending = context;
    finish(pending->session, pending, SESSION_SILENT, NULL);
}

/*
 * A Unix socket takes so few bytes whole or not at all. Returns false when it is full. Any other failure means that
 * the agent has gone, which reading finds out once it has taken the agent's last records.
 */
static bool send_command(struct session *session, struct wire_command command)
{
    struct wire_buffer out = {.limit = WIRE_BODY_MAX};
    wire_encode(&out, NULL, &(struct wire_record){.type = WIRE_COMMAND, .command = command});
    if (out.overflowed)
        memory_exhausted();
    bool full = send(session->fd, out.bytes, out.length, MSG_NOSIGNAL) < 0 && errno == EAGAIN;
    wire_buffer_release(&out);
    return !full;
}

void session_command(struct jvm *jvm, struct wire_command command, int patience_s, session_done_fn *done, void *context)
{
    struct session *session = jvm->session;
    if (!session) {
        done(context, SESSION_ENDED, NULL);
        return;
    }
    command.id = ++session->last_command;
    if (session->pending_count >= COMMANDS_MAX || !send_command(session, command)) {
        done(context, SESSION_BUSY, NULL);
        return;
    }
    struct pending *pending = memory_new(1, sizeof *pending);
    *pending = (struct pending){.session = session, .id = command.id, .done = done, .context = context};
    pending->deadline = watch(session, -1, on_silence, pending, patience_s);
    DL_APPEND(session->pending, pending);
    session->pending_count++;
}

bool session_is_searching(const struct jvm *jvm)
{
    return jvm->session && jvm->session->search;
}

void session_search(struct jvm *jvm, struct search *search, uint64_t max_pause_ms, session_done_fn *done, void *context)
{
    struct session *session = jvm->session;
    size_t waiting = session ? session->pending_count : 0;
    session_command(jvm, search_command(search, max_pause_ms), wire_search_seconds(max_pause_ms), done, context);
    if (session && session->pending_count > waiting) {
        session->search = search;
        session->search_command = session->last_command;
    } else {
        search_free(search);
    }
}
