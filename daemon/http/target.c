#include "daemon/http/target.h"

#include "profile/util/memory.h"
#include "wire/quantity.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    CANDIDATES_SHOWN = 10
};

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

struct jvm *target_choose(const struct registry *registry, struct access access, const char *target, bool *ambiguous,
                          char **error)
{
    *ambiguous = false;
    struct jvm *best = target ? registry_find(registry, target) : NULL;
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
