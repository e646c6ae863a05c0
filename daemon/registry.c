#include "daemon/registry.h"

#include "daemon/feed.h"
#include "profile/memory.h"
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
    while (jvm && (jvm->agent_id != agent_id || jvm->facts->uid != uid))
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

static void free_jvm(struct jvm *jvm)
{
    store_free(jvm->store);
    free(jvm);
}

/* Forgets the JVM that ended first if too many have. Returns whether it did. */
static bool forget_one(struct registry *registry)
{
    size_t ended = 0;
    struct jvm *first = NULL;
    for (struct jvm *jvm = registry->jvms; jvm; jvm = jvm->next) {
        if (!jvm->ended || jvm->holds > 0)
            continue;
        ended++;
        if (!first || jvm->ended < first->ended)
            first = jvm;
    }
    if (ended <= REGISTRY_ENDED_MAX)
        return false;
    DL_DELETE(registry->jvms, first);
    free_jvm(first);
    return true;
}

static struct jvm *add(struct registry *registry, const struct wire_hello *hello)
{
    while (forget_one(registry))
        continue;
    struct jvm *jvm = memory_new(1, sizeof *jvm);
    jvm->agent_id = hello->id;
    jvm->store = store_new(registry->limits, hello->id);
    jvm->facts = &jvm->store->profile->facts;
    feed_greet(jvm->facts, hello);
    uint32_t id = (uint32_t)hello->id;
    do {
        snprintf(jvm->facts->id, FACT_TEXT_SIZE, "%08" PRIx32, id++);
    } while (with_id(registry, jvm->facts->id));
    DL_APPEND(registry->jvms, jvm);
    return jvm;
}

struct jvm *registry_arrive(struct registry *registry, const struct wire_hello *hello, const struct ucred *peer)
{
    struct jvm *jvm = registry_recognize(registry, hello->id, peer->uid);
    if (!jvm)
        jvm = add(registry, hello);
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
    while (registry->jvms) {
        struct jvm *jvm = registry->jvms;
        registry->jvms = jvm->next;
        free_jvm(jvm);
    }
}
