#include "tools/view/words/finding_words.h"

#include "profile/util/memory.h"
#include "tools/view/words/outside_words.h"

#include <stdlib.h>

bool finding_words_is_clear(struct leaks_rate rate)
{
    return rate.bytes_per_hour > 0 && rate.bytes_per_hour >= 2 * rate.error;
}

struct words finding_words_by(struct leaks_rate rate, double window_ms)
{
    if (!finding_words_is_clear(rate))
        return (struct words){""};
    return units_words(" by %s", units_rate(rate.bytes_per_hour, rate.error, window_ms).text);
}

const char *finding_words_kind(const struct finding_view *finding)
{
    static const char *const shapes[] = {
        [FINDING_PILE] = "Leak", [FINDING_BACKLOG] = "Backlog", [FINDING_ARRAY] = "Growing array"};
    if (finding->facts.stopped_ms)
        return "Stopped growth";
    if (finding->facts.kind != FINDING_HEAP)
        return outside_words_kind(finding);
    return finding->facts.confirmed ? shapes[finding->facts.shape] : "Unconfirmed growth";
}

char *finding_words_title(const struct finding_view *finding)
{
    const char *kind = finding_words_kind(finding);
    if (!finding->site && finding->facts.kind != FINDING_HEAP)
        return memory_format("%s", kind);
    if (!finding->site)
        return memory_format("%s at a line that no sample shows", kind);
    return finding->file ? memory_format("%s at %s (%s)", kind, finding->site, finding->file)
                         : memory_format("%s at %s", kind, finding->site);
}

static struct words say_bytes(const struct finding *facts)
{
    if (facts->bytes_error < facts->bytes / 100)
        return units_size(facts->bytes);
    return units_estimate(facts->bytes, facts->bytes_error, facts->bytes > facts->bytes_error ? UNITS_FEW_SAMPLES : 0);
}

static struct words say_span(const struct finding_view *finding)
{
    const struct finding *facts = &finding->facts;
    return units_duration((double)((facts->stopped_ms ? facts->stopped_ms : finding->now_ms) - facts->since_ms));
}

static struct words say_stop(const struct finding_view *finding)
{
    return units_words("%s %s", units_duration((double)(finding->now_ms - finding->facts.stopped_ms)).text,
                       finding->current ? "ago"
                       : finding->ended ? "before the end"
                                        : "before the snapshot");
}

/* Beside the size there is room for a bound, where a sentence has no rate at all. */
static struct words say_pace(const struct finding_view *finding)
{
    struct leaks_rate rate = finding->facts.rate;
    if (rate.bytes_per_hour > rate.error)
        return units_rate(rate.bytes_per_hour, rate.error, finding->window_ms);
    return units_words("at most %s", units_rate(rate.bytes_per_hour + rate.error, 0, finding->window_ms).text);
}

static char *say_array(const struct finding_view *finding)
{
    struct words next = units_size(finding->next_copy_bytes), end = {""};
    if (finding->failing_copy_bytes > finding->next_copy_bytes)
        end = units_words(", and that of %s %s not fit", units_size(finding->failing_copy_bytes).text,
                          finding->ended ? "would" : "will");
    else if (finding->failing_copy_bytes > 0)
        end = units_words(", and %s not fit", finding->ended ? "would" : "will");
    return memory_format("one array of exactly %s, filling by %s for %s; its next copy takes %s%s",
                         units_size(finding->facts.bytes).text, say_pace(finding).text, say_span(finding).text,
                         next.text, end.text);
}

char *finding_words_size(const struct finding_view *finding)
{
    const struct finding *facts = &finding->facts;
    if (facts->kind != FINDING_HEAP)
        return outside_words_size(finding);
    if (facts->stopped_ms)
        return memory_format("%s; it grew by %s for %s, until %s", say_bytes(facts).text, say_pace(finding).text,
                             say_span(finding).text, say_stop(finding).text);
    if (finding->jvms > 1)
        return memory_format("%s in %zu JVMs, growing by %s in all", say_bytes(facts).text, finding->jvms,
                             say_pace(finding).text);
    if (facts->shape == FINDING_ARRAY)
        return say_array(finding);
    return memory_format("%s, %s by %s for %s", say_bytes(facts).text, facts->confirmed ? "growing" : "seeming to grow",
                         say_pace(finding).text, say_span(finding).text);
}

const char *finding_words_site(const struct finding_view *finding)
{
    return finding->site                         ? finding->site
           : finding->facts.kind == FINDING_HEAP ? "A line that no sample shows"
                                                 : "The JVM";
}

const char *finding_words_holder(const struct finding_view *finding)
{
    return finding->holder.links.count > 0 ? finding->holder.links.items[finding->holder.holder] : NULL;
}

/* Reads on after the site. */
static char *say_deed(const struct finding_view *finding)
{
    const struct finding *facts = &finding->facts;
    struct words by = finding_words_by(facts->rate, finding->window_ms);
    bool ended = finding->ended;
    if (facts->stopped_ms)
        return memory_format("stopped growing %s, at %s", say_stop(finding).text, say_bytes(facts).text);
    if (!facts->confirmed)
        return memory_format("%s to grow%s", ended ? "seemed" : "seems", by.text);
    if (facts->shape == FINDING_BACKLOG)
        return memory_format("%s a backlog that %s%s", ended ? "fed" : "feeds", ended ? "grew" : "grows", by.text);
    if (facts->shape == FINDING_ARRAY)
        return memory_format("%s one array, %s of %s,%s", ended ? "grew" : "grows", ended ? "at last" : "now",
                             units_size(facts->bytes).text, *by.text ? by.text : " copy by copy");
    return memory_format("%s %s", ended ? "leaked" : "leaks",
                         *by.text ? say_pace(finding).text : "at a rate that is not yet clear");
}

char *finding_words_claim(const struct finding_view *finding)
{
    const char *holder = finding_words_holder(finding);
    char *deed = finding->facts.kind == FINDING_HEAP ? say_deed(finding) : outside_words_deed(finding);
    char *claim =
        memory_format("%s %s%s%s", finding_words_site(finding), deed, holder ? ", held by " : "", holder ? holder : "");
    free(deed);
    return claim;
}

char *finding_words_sentence(const struct finding_view *finding)
{
    const struct finding *facts = &finding->facts;
    const char *caller = finding_view_caller(finding);
    char *claim = finding_words_claim(finding);
    char *called = caller ? memory_format(" The line is called by %s.", caller) : memory_format("%s", "");
    char *text = facts->stopped_ms ? memory_format("%s.%s", claim, called)
                                   : memory_format("%s. It has grown for %s, %s %s%s.%s", claim, say_span(finding).text,
                                                   facts->kind == FINDING_HEAP ? "to" : "by", say_bytes(facts).text,
                                                   facts->confirmed ? "" : ", which may be garbage", called);
    char *advice = outside_words_advice(finding);
    char *whole = memory_format("%s%s%s", text, advice ? " " : "", advice ? advice : "");
    free(claim);
    free(called);
    free(text);
    free(advice);
    return whole;
}
