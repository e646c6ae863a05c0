#include "daemon/metrics/metrics_events.h"

#include "daemon/base/clocks.h"
#include "daemon/metrics/metrics_jvm.h"
#include "daemon/metrics/metrics_text.h"

#include <stdlib.h>
#include <string.h>

enum {
    NEWS_MS = 3600 * 1000,
    CHECKPOINT_NEWS_MS = 24 * NEWS_MS,
};

/*
 * A JVM that is known only by its checkpoint ended while no daemon ran, so it is news from this daemon's start. An old
 * checkpoint is not, or every restart would tell of it again.
 */
static bool is_news(const struct jvm *jvm, int64_t start_ms, int64_t now_ms)
{
    if (*jvm->facts->incident_of)
        return false;
    if (!jvm->ended || jvm->ended_ms > 0)
        return !jvm->ended || now_ms - jvm->ended_ms < NEWS_MS;
    if (jvm->file.checkpoint)
        return now_ms - start_ms < NEWS_MS && now_ms - jvm->file.saved_ms < CHECKPOINT_NEWS_MS;
    return now_ms - jvm->file.saved_ms < NEWS_MS;
}

static void write_time(FILE *out, const struct metrics_family *family, const struct jvm_info *facts, int64_t time_ms)
{
    char *labels = metrics_jvm_identity(facts);
    metrics_text_series(out, family, labels, (double)time_ms / 1e3);
    free(labels);
}

void metrics_events_write(const struct registry *registry, int64_t start_ms, FILE *out)
{
    static const struct metrics_family errors = {
        "daemon_jvm_out_of_memory_time_seconds",
        "When a JVM, running or not, last threw an OutOfMemoryError, since 1970."};
    static const struct metrics_family losses = {"daemon_jvm_lost_time_seconds",
                                                 "When a JVM that went without a goodbye last reported, since 1970."};
    int64_t now_ms = clocks_now_ms();
    metrics_text_family(out, &errors);
    for (const struct jvm *jvm = registry->jvms; jvm; jvm = jvm->next) {
        const struct jvm_info *facts = jvm->facts;
        /* Both times are by the agent's clock, which a step of the host's does not move. */
        bool recent = facts->out_of_memory_errors > 0 && facts->time_ms - facts->out_of_memory_ms < NEWS_MS;
        if (recent && is_news(jvm, start_ms, now_ms))
            write_time(out, &errors, facts, facts->out_of_memory_ms);
    }
    metrics_text_family(out, &losses);
    for (const struct jvm *jvm = registry->jvms; jvm; jvm = jvm->next) {
        if (strcmp(jvm->facts->state, FACT_LOST) == 0 && is_news(jvm, start_ms, now_ms))
            write_time(out, &losses, jvm->facts, jvm->facts->time_ms);
    }
}
