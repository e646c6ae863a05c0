#include "daemon/registry.h"

#include "daemon/feed.h"
#include "daemon/statedir.h"
#include "profile/memory.h"
#include "profile/summary.h"
#include "wire/settings.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

enum {
    CANDIDATES_SHOWN = 10
};

struct jvm *registry_recognize(const struct registry *registry, uint64_t agent_id, uid_t uid)
{
    struct jvm *jvm = registry->jvms;
    while (jvm && (jvm->agent_id != agent_id || jvm->facts->uid != uid || *jvm->facts->incident_of))
        jvm = jvm->next;
    return jvm;
}

static struct jvm *with_id(const struct registry *registry, const char *id)
{
    struct jvm *jvm = registry->jvms;
    while (jvm && strcmp(jvm->facts->id, id) != 0)
        jvm = jvm->next;
    return jvm;
}

void registry_free_id(const struct registry *registry, uint32_t wanted, char id[FACT_TEXT_SIZE])
{
    do {
        snprintf(id, FACT_TEXT_SIZE, "%08" PRIx32, wanted++);
    } while (with_id(registry, id));
}

static void free_contents(struct jvm *jvm)
{
    if (jvm->store)
        store_free(jvm->store);
    else
        free(jvm->facts);
    free(jvm->summary);
    jvm->store = NULL;
    jvm->summary = NULL;
}

void registry_forget(struct registry *registry, struct jvm *jvm)
{
    DL_DELETE(registry->jvms, jvm);
    free_contents(jvm);
    free(jvm);
}

/* A checkpoint says that its JVM runs, which is not known until the agent reconnects. */
static bool take_file(const struct registry *registry, struct jvm *jvm, const char *id)
{
    const char *dir = registry->conf->state_dir;
    json_t *summary = statefile_find(dir, id).saved_ms ? statefile_summary(dir, id) : NULL;
    if (!summary)
        return false;
    jvm->file = statefile_find(dir, id);
    jvm->agent_id = strtoull(json_string_value(json_object_get(summary, "agent_id")), NULL, 16);
    json_object_del(summary, "agent_id");
    free_contents(jvm);
    jvm->facts = memory_new(1, sizeof *jvm->facts);
    summary_read_facts(summary, jvm->facts);
    if (strcmp(jvm->facts->state, FACT_RUNNING) == 0 && !*jvm->facts->incident_of) {
        snprintf(jvm->facts->state, FACT_TEXT_SIZE, FACT_LOST);
        json_object_set_new(json_object_get(summary, "jvm"), "state", json_string(FACT_LOST));
    }
    jvm->summary = json_dumps(summary, JSON_COMPACT);
    if (!jvm->summary)
        memory_exhausted();
    json_decref(summary);
    jvm->save_due = jvm->save_failed = false;
    return true;
}

bool registry_shelve(const struct registry *registry, struct jvm *jvm)
{
    return take_file(registry, jvm, jvm->facts->id);
}

bool registry_load(struct registry *registry, const char *id)
{
    struct jvm *jvm = memory_new(1, sizeof *jvm);
    if (with_id(registry, id) || !take_file(registry, jvm, id)) {
        free(jvm);
        return false;
    }
    jvm->ended = ++registry->endings;
    DL_APPEND(registry->jvms, jvm);
    return true;
}

json_t *registry_summary(const struct jvm *jvm)
{
    json_t *summary = jvm->store ? summary_json(store_settle(jvm->store)) : json_loads(jvm->summary, 0, NULL);
    if (!summary)
        memory_exhausted();
    return summary;
}

struct profile *registry_read(const struct registry *registry, const struct jvm *jvm)
{
    struct profile *profile = statefile_read(registry->conf->state_dir, jvm->facts->id);
    if (profile)
        memcpy(profile->facts.state, jvm->facts->state, FACT_TEXT_SIZE);
    return profile;
}

/* For a JVM that is new or shelved. One whose file is damaged starts afresh, under its old id. */
static void give_store(const struct registry *registry, struct jvm *jvm, const struct wire_hello *hello)
{
    struct store *store = store_new(registry->limits, hello->id);
    struct profile *saved = jvm->facts ? registry_read(registry, jvm) : NULL;
    if (saved)
        store_restore(store, saved);
    struct facts *facts = &store->profile->facts;
    if (!saved)
        feed_greet(facts, hello);
    if (jvm->facts)
        memcpy(facts->id, jvm->facts->id, FACT_TEXT_SIZE);
    else
        registry_free_id(registry, (uint32_t)hello->id, facts->id);
    snprintf(facts->agent_id, FACT_TEXT_SIZE, "%" PRIx64, hello->id);
    free_contents(jvm);
    jvm->agent_id = hello->id;
    jvm->store = store;
    jvm->facts = facts;
}

static struct jvm *add(struct registry *registry, const struct wire_hello *hello)
{
    struct jvm *jvm = memory_new(1, sizeof *jvm);
    give_store(registry, jvm, hello);
    DL_APPEND(registry->jvms, jvm);
    return jvm;
}

struct jvm *registry_arrive(struct registry *registry, const struct wire_hello *hello, const struct ucred *peer)
{
    struct jvm *jvm = registry_recognize(registry, hello->id, peer->uid);
    if (!jvm)
        jvm = add(registry, hello);
    else if (!jvm->store)
        give_store(registry, jvm, hello);
    store_connect(jvm->store, statedir_now_ms());
    jvm->facts->pid = peer->pid;
    jvm->facts->uid = peer->uid;
    jvm->ended = 0;
    snprintf(jvm->facts->state, FACT_TEXT_SIZE, FACT_RUNNING);
    return jvm;
}

void registry_end(struct registry *registry, struct jvm *jvm, const char *state)
{
    jvm->ended = ++registry->endings;
    snprintf(jvm->facts->state, FACT_TEXT_SIZE, "%s", state);
}

enum fit {
    FIT_HIDDEN = -1, /* another user's */
    FIT_NONE,
    FIT_LOOSE,
    FIT_EXACT,
    FIT_RUNNING = FIT_EXACT, /* added for a running JVM, so that it wins over all ended ones */
};

static int fit_of(const struct jvm *jvm, struct access access, const char *target)
{
    const char *name = jvm->facts->name;
    const char *dot = strrchr(name, '.');
    uint64_t pid = 0;
    int bonus = jvm->ended ? 0 : FIT_RUNNING;
    if (!access_allows(access, jvm->facts->uid))
        return FIT_HIDDEN;
    if (*jvm->facts->incident_of)
        return FIT_NONE;
    if (!target)
        return FIT_LOOSE + bonus;
    if (strcmp(name, target) == 0 || (wire_parse_count(target, INT32_MAX, &pid) && (int64_t)pid == jvm->facts->pid))
        return FIT_EXACT + bonus;
    return dot && strcmp(dot + 1, target) == 0 ? FIT_LOOSE + bonus : FIT_NONE;
}

/* Names the JVMs that fit as well as `fit`, running ones first. The caller frees the text. */
static char *describe_candidates(const struct registry *registry, struct access access, const char *target, int fit)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        memory_exhausted();
    size_t count = 0;
    for (int ended = 0; ended < 2; ended++) {
        for (const struct jvm *jvm = registry->jvms; jvm; jvm = jvm->next) {
            if ((jvm->ended > 0) == ended && fit_of(jvm, access, target) == fit && count++ < CANDIDATES_SHOWN)
                fprintf(out, "%s%s (pid %" PRId64 ", id %s, %s)", count > 1 ? ", " : "", jvm->facts->name,
                        jvm->facts->pid, jvm->facts->id, jvm->facts->state);
        }
    }
    if (count > CANDIDATES_SHOWN)
        fprintf(out, " and %zu more", count - CANDIDATES_SHOWN);
    if (fclose(out) != 0)
        memory_exhausted();
    return text;
}

static char *explain(const struct registry *registry, struct access access, const char *target, int fit)
{
    char *candidates = describe_candidates(registry, access, target, fit);
    char *error = NULL;
    if (!*candidates)
        error =
            memory_format("no JVM %shas connected to the daemon; start one with "
                          "'java -agentpath:$(heapsamplectl agent-path) ...'%s",
                          access.all ? "" : "of yours ", access.all ? "" : ", or use sudo to see those of other users");
    else if (fit == FIT_NONE)
        error = memory_format("no JVM has the pid, name or id '%s'; the daemon knows %s", target, candidates);
    else if (target)
        error = memory_format("'%s' fits several JVMs; give the pid or id of one: %s", target, candidates);
    else
        error = memory_format("there are several JVMs; give the pid, name or id of one: %s", candidates);
    free(candidates);
    return error;
}

/* Whether two JVMs that fit equally well are ended runs of the same thing, of which the later one is meant. */
static bool are_reruns(const struct jvm *a, const struct jvm *b, const char *target, int fit)
{
    return target && a->ended && (fit == FIT_EXACT || strcmp(a->facts->name, b->facts->name) == 0);
}

struct jvm *registry_choose(const struct registry *registry, struct access access, const char *target, bool *ambiguous,
                            char **error)
{
    *ambiguous = false;
    struct jvm *best = target ? with_id(registry, target) : NULL;
    if (best && access_allows(access, best->facts->uid))
        return best;
    best = NULL;
    int best_fit = FIT_NONE;
    for (struct jvm *jvm = registry->jvms; jvm; jvm = jvm->next) {
        int fit = fit_of(jvm, access, target);
        if (fit > best_fit) {
            best = jvm;
            best_fit = fit;
            *ambiguous = false;
        } else if (best && fit == best_fit) {
            *ambiguous |= !are_reruns(jvm, best, target, fit);
            best = jvm->ended > best->ended ? jvm : best;
        }
    }
    if (best && !*ambiguous)
        return best;
    *error = explain(registry, access, target, best_fit);
    return NULL;
}

void registry_clear(struct registry *registry)
{
    while (registry->jvms)
        registry_forget(registry, registry->jvms);
}
