#include "daemon/state/archive.h"

#include "daemon/base/clocks.h"
#include "daemon/base/health.h"
#include "daemon/base/log.h"
#include "daemon/base/throttle.h"
#include "daemon/state/fork_pool.h"
#include "daemon/state/retention.h"
#include "daemon/state/statedir.h"
#include "profile/util/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <utlist.h>
#include <xxhash.h>

enum {
    SAVES_MAX = 2,     /* checkpoints and post-mortems being written */
    CHILDREN_MAX = 16, /* the others are for incidents, whose agents are not read while they wait */
    INCIDENTS_MAX = CHILDREN_MAX - SAVES_MAX,
    INCIDENTS_PER_USER = 4,
    LINES_BURST = 10, /* about one user's incidents that are dropped for one reason */
    TICK_MS = 1000,   /* at most */
    SETTLING_MS = 10000,
};

struct archive {
    struct registry *registry;
    struct fork_pool *pool;
    struct event *tick, *chores;
    int lock;
    unsigned saves;
    struct save *incidents; /* being written */
    struct save *queue;     /* incidents that wait, oldest first; at most one of each JVM */
    struct throttle lines;
    int64_t opened_ms, checkpoint_ms;
    bool failing; /* a failure has been logged, and no save has succeeded since */
    bool closed;
};

struct save {
    struct save *next;
    struct archive *archive;
    struct jvm *jvm;
    uint64_t ended;               /* the JVM's, when the save began */
    char id[FACT_TEXT_SIZE];      /* of an incident */
    void (*taken)(void *context); /* of one that waits */
    void *context;
};

static const char *dir_of(const struct archive *archive)
{
    return archive->registry->conf->state_dir;
}

static int write_save(void *context, struct profile *profile, struct snapshot_options options)
{
    const struct save *save = context;
    if (*save->id) {
        memcpy(profile->facts.incident_of, profile->facts.id, FACT_TEXT_SIZE);
        memcpy(profile->facts.id, save->id, FACT_TEXT_SIZE);
    }
    options.gzip = !*save->id && !save->ended;
    return statefile_write(dir_of(save->archive), profile, options);
}

/* A full disk fails every save, again and again. */
static void report(struct archive *archive, const struct jvm *jvm, const char *failure)
{
    if (failure && !jvm->save_failed && (jvm->ended || !archive->failing))
        log_line(LOG_LEVEL_WARNING, "can't save %s (pid %" PRId64 ", id %s) in %s: %s; it stays in memory for now",
                 jvm->facts->name, jvm->facts->pid, jvm->facts->id, dir_of(archive), failure);
    if (failure)
        health_count(HEALTH_SAVE_FAILED);
    archive->failing = failure != NULL;
}

static void on_saved(void *context, const char *failure, int fd)
{
    (void)fd;
    struct save *save = context;
    struct archive *archive = save->archive;
    struct jvm *jvm = save->jvm;
    report(archive, jvm, failure);
    archive->saves--;
    jvm->saving = false;
    jvm->save_failed = failure != NULL;
    jvm->save_due |= jvm->ended != save->ended;
    jvm->file = statefile_find(dir_of(archive), jvm->facts->id);
    if (!failure && jvm->ended && !jvm->save_due)
        registry_shelve(archive->registry, jvm);
    free(save);
    event_active(archive->chores, 0, 0);
}

/* The facts but for the gauges, which move in an idle JVM too. Any change to the samples shows in the others. */
static uint64_t fingerprint(const struct jvm *jvm)
{
    struct jvm_info facts = *jvm->facts;
    facts.heard_ms = facts.time_ms = facts.heap_used_bytes = facts.agent_cpu_ns = facts.process_cpu_ns =
        facts.agent_bytes = 0;
    facts.resident_bytes >>= 24; /* it wavers, and only growth is worth a checkpoint */
    facts.memory_ms = facts.heap_resident_bytes = facts.code_cache_bytes = facts.stack_bytes = facts.malloc_bytes = 0;
    facts.malloc_free_bytes = facts.files_resident_bytes = facts.unexplained_resident_bytes = facts.thread_count = 0;
    facts.memory_room_bytes = facts.grown_part_bytes = facts.grown_since_ms = 0;
    memset(facts.grown_part, 0, sizeof facts.grown_part);
    return XXH3_64bits(&facts, sizeof facts);
}

/* Post-mortems go first. Returns whether anything is being written. */
static bool start_due(struct archive *archive)
{
    for (int running = 0; running < 2; running++) {
        for (struct jvm *jvm = archive->registry->jvms; jvm && archive->saves < SAVES_MAX; jvm = jvm->next) {
            if (!jvm->save_due || jvm->saving || (jvm->ended == 0) != running)
                continue;
            struct save *save = memory_new(1, sizeof *save);
            *save = (struct save){.archive = archive, .jvm = jvm, .ended = jvm->ended};
            jvm->save_due = false;
            jvm->saving = true;
            jvm->saved_print = fingerprint(jvm);
            archive->saves++;
            fork_pool_run(archive->pool, jvm, write_save, on_saved, save);
        }
    }
    return archive->saves > 0;
}

static void mark_changed(struct archive *archive)
{
    for (struct jvm *jvm = archive->registry->jvms; jvm; jvm = jvm->next) {
        if (jvm->store && !jvm->saving)
            jvm->save_due |= jvm->save_failed || !jvm->file.bytes || jvm->saved_print != fingerprint(jvm);
    }
}

/* JVMs are forgotten only here, so that no caller finds its JVM freed. */
static void on_chores(int fd, short what, void *context)
{
    (void)fd, (void)what;
    struct archive *archive = context;
    int64_t now_ms = clocks_now_ms();
    retention_enforce(archive->registry, now_ms, now_ms - archive->opened_ms < SETTLING_MS);
    start_due(archive);
}

/* Reads the interval each time, since a reload may change it. */
static void on_tick(int fd, short what, void *context)
{
    struct archive *archive = context;
    uint64_t interval_ms = archive->registry->conf->checkpoint_interval_ms;
    int64_t now_ms = clocks_now_ms();
    if (interval_ms <= TICK_MS || (uint64_t)(now_ms - archive->checkpoint_ms) >= interval_ms) {
        archive->checkpoint_ms = now_ms;
        mark_changed(archive);
    }
    on_chores(fd, what, archive);
    long wait_ms = interval_ms < TICK_MS ? (long)interval_ms : TICK_MS;
    if (event_add(archive->tick, &(struct timeval){wait_ms / 1000, wait_ms % 1000 * 1000}) != 0)
        memory_exhausted();
}

void archive_save(struct archive *archive, struct jvm *jvm)
{
    if (archive->closed)
        return;
    jvm->save_due = true;
    jvm->save_failed = false;
    event_active(archive->chores, 0, 0);
}

static void start_queued(struct archive *archive);

static void on_incident_saved(void *context, const char *failure, int fd)
{
    (void)fd;
    struct save *save = context;
    const struct jvm_info *facts = save->jvm->facts;
    if (failure) {
        health_count(HEALTH_SAVE_FAILED);
        health_count(HEALTH_INCIDENT_DROPPED);
        log_line(LOG_LEVEL_WARNING, "can't save an incident of %s (pid %" PRId64 ") in %s: %s", facts->name, facts->pid,
                 dir_of(save->archive), failure);
    } else if (registry_load(save->archive->registry, save->id)) {
        log_line(LOG_LEVEL_INFO, "saved an incident of %s (pid %" PRId64 "); 'heapsamplectl top %s' shows it",
                 facts->name, facts->pid, save->id);
    }
    event_active(save->archive->chores, 0, 0);
    LL_DELETE(save->archive->incidents, save);
    start_queued(save->archive);
    free(save);
}

static bool has_room_for_incident(const struct archive *archive, int64_t uid)
{
    size_t all = 0, own = 0;
    for (const struct save *save = archive->incidents; save; save = save->next) {
        all++;
        own += save->jvm->facts->uid == uid;
    }
    return all < INCIDENTS_MAX && own < INCIDENTS_PER_USER;
}

static void start_incident(struct archive *archive, struct jvm *jvm)
{
    struct save *save = memory_new(1, sizeof *save);
    *save = (struct save){.archive = archive, .jvm = jvm};
    uint32_t random = 0;
    evutil_secure_rng_get_bytes(&random, sizeof random);
    registry_free_id(archive->registry, random, save->id);
    LL_PREPEND(archive->incidents, save);
    fork_pool_run(archive->pool, jvm, write_save, on_incident_saved, save);
}

/* An incident that ends makes room for one. */
static void start_queued(struct archive *archive)
{
    struct save *first = archive->queue;
    while (first && !has_room_for_incident(archive, first->jvm->facts->uid))
        first = first->next;
    if (!first)
        return;
    LL_DELETE(archive->queue, first);
    start_incident(archive, first->jvm);
    first->taken(first->context);
    free(first);
}

bool archive_save_incident(struct archive *archive, struct jvm *jvm, void (*taken)(void *context), void *context)
{
    if (has_room_for_incident(archive, jvm->facts->uid)) {
        start_incident(archive, jvm);
        return true;
    }
    struct save *waiting = memory_new(1, sizeof *waiting);
    *waiting = (struct save){.jvm = jvm, .taken = taken, .context = context};
    LL_APPEND(archive->queue, waiting);
    return false;
}

void archive_drop_incident(struct archive *archive, struct jvm *jvm, const char *why)
{
    struct save *waiting = NULL;
    LL_SEARCH_SCALAR(archive->queue, waiting, jvm, jvm);
    if (waiting)
        LL_DELETE(archive->queue, waiting);
    free(waiting);
    health_count(HEALTH_INCIDENT_DROPPED);
    const struct jvm_info *facts = jvm->facts;
    if (throttle_allows(&archive->lines, (uid_t)facts->uid, (uintptr_t)why, LINES_BURST))
        log_line(LOG_LEVEL_WARNING, "saved no incident for an OutOfMemoryError of %s (pid %" PRId64 ", id %s): %s",
                 facts->name, facts->pid, facts->id, why);
}

void archive_finish_incidents(struct archive *archive)
{
    fork_pool_wait(archive->pool);
}

static void on_found(void *registry, const char *id)
{
    registry_load(registry, id);
}

static int oldest_first(const struct jvm *a, const struct jvm *b)
{
    return (a->file.saved_ms > b->file.saved_ms) - (a->file.saved_ms < b->file.saved_ms);
}

struct archive *archive_open(struct registry *registry, struct event_base *base)
{
    int lock = statedir_lock(registry->conf->state_dir);
    if (lock < 0)
        return NULL;
    statedir_take_back(registry->conf->state_dir);
    statedir_scan(registry->conf->state_dir, on_found, registry);
    DL_SORT(registry->jvms, oldest_first);
    for (struct jvm *jvm = registry->jvms; jvm; jvm = jvm->next)
        jvm->ended = ++registry->endings;

    struct archive *archive = memory_new(1, sizeof *archive);
    *archive = (struct archive){.registry = registry,
                                .pool = fork_pool_new(base, registry, CHILDREN_MAX),
                                .tick = evtimer_new(base, on_tick, archive),
                                .chores = evtimer_new(base, on_chores, archive),
                                .lock = lock,
                                .opened_ms = clocks_now_ms()};
    if (!archive->tick || !archive->chores)
        memory_exhausted();
    on_tick(-1, 0, archive);
    return archive;
}

void archive_close(struct archive *archive)
{
    fork_pool_wait(archive->pool);
    mark_changed(archive);
    while (start_due(archive))
        fork_pool_wait(archive->pool);
    retention_enforce(archive->registry, clocks_now_ms(), true);
    archive->closed = true;
}

void archive_free(struct archive *archive)
{
    fork_pool_free(archive->pool);
    event_free(archive->tick);
    event_free(archive->chores);
    close(archive->lock);
    free(archive);
}
