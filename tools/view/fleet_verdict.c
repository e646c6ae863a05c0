#include "tools/view/fleet_verdict.h"

#include "profile/util/memory.h"
#include "tools/cli/units.h"
#include "tools/view/subject.h"
#include "tools/view/words/finding_words.h"
#include "tools/view/words/outside_words.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A name has no control character. */
static char *key_of(const char *site, const char *class_name)
{
    return memory_format("%s\n%s", site, class_name);
}

/* Takes over the site. With --app several rows of one JVM may share a name; `own` has the names that it has had. */
static void add_site(struct fleet_verdict *verdict, struct verdict_site site, struct intern *own)
{
    char *key = key_of(site.site, site.class_name);
    uint32_t known = verdict->keys.count, id = intern_add(&verdict->keys, key, strlen(key));
    free(key);
    verdict->growing = memory_grow(verdict->growing, &verdict->growing_capacity, (size_t)id + 1, sizeof site);
    struct verdict_site *sum = &verdict->growing[id];
    if (id == known) {
        *sum = site;
    } else {
        /* The JVMs' errors are independent, so their squares add. */
        sum->row.rate.bytes_per_hour += site.row.rate.bytes_per_hour;
        sum->row.rate.error = hypot(sum->row.rate.error, site.row.rate.error);
        sum->row.sums.live.bytes += site.row.sums.live.bytes;
        sum->live_error = hypot(sum->live_error, site.live_error);
        verdict_site_close(&site);
    }
    uint32_t met = own->count;
    sum->jvms += intern_add(own, &id, sizeof id) == met;
}

/* A leak of many sites may be named after another line in each JVM, so the holder decides where both have one. */
static bool is_same_leak(const struct finding_view *a, const struct finding_view *b)
{
    const struct census_path *first = &a->full_holder, *second = &b->full_holder;
    if (a->facts.kind != b->facts.kind || a->facts.part != b->facts.part)
        return false;
    if (a->facts.kind != FINDING_HEAP && !a->site && !b->site && first->links.count + second->links.count == 0)
        return true;
    if (first->links.count > 0 && second->links.count > 0)
        return strcmp(first->links.items[first->holder], second->links.items[second->holder]) == 0;
    const char *caller = finding_view_caller(a), *other = finding_view_caller(b);
    return a->site && b->site && strcmp(a->site, b->site) == 0 && strcmp(caller ? caller : "", other ? other : "") == 0;
}

static int fastest_finding_first(const void *left, const void *right)
{
    const struct finding_view *a = left, *b = right;
    double difference = b->facts.rate.bytes_per_hour - a->facts.rate.bytes_per_hour;
    return (difference > 0) - (difference < 0);
}

/* Takes over one JVM's findings. */
static void add_findings(struct fleet_verdict *verdict, struct finding_views own)
{
    struct finding_views *all = &verdict->findings;
    size_t known = all->count;
    bool *counted = memory_new(known, sizeof *counted);
    for (struct finding_view *finding = own.items; finding < own.items + own.confirmed; finding++) {
        size_t id = 0;
        while (id < known && !is_same_leak(&all->items[id], finding))
            id++;
        if (id == known) {
            all->items = memory_grow(all->items, &verdict->findings_capacity, all->count + 1, sizeof *finding);
            finding->jvms = 1;
            all->items[all->count++] = *finding;
            *finding = (struct finding_view){0};
            continue;
        }
        struct finding_view *sum = &all->items[id], kept = *sum;
        if (finding->holder.links.count > 0 && sum->holder.links.count == 0) {
            *sum = *finding;
            *finding = kept;
        }
        sum->jvms = kept.jvms + !counted[id];
        counted[id] = true;
        sum->facts.rate.bytes_per_hour += finding->facts.rate.bytes_per_hour;
        sum->facts.rate.error = hypot(sum->facts.rate.error, finding->facts.rate.error);
        sum->facts.bytes += finding->facts.bytes;
        sum->facts.bytes_error = hypot(sum->facts.bytes_error, finding->facts.bytes_error);
        sum->facts.count += finding->facts.count;
        sum->facts.count_per_hour += finding->facts.count_per_hour;
        sum->facts.count_error = hypot(sum->facts.count_error, finding->facts.count_error);
        sum->facts.exact &= finding->facts.exact;
        sum->window_ms = fmin(sum->window_ms, finding->window_ms);
        sum->ended &= finding->ended;
    }
    all->confirmed = all->growing = all->count;
    if (all->count > 1)
        qsort(all->items, all->count, sizeof *all->items, fastest_finding_first);
    free(counted);
    finding_view_close_all(&own);
}

void fleet_verdict_add(struct fleet_verdict *verdict, const struct profile *profile, const struct options *options)
{
    struct fleet_verdict_part part = {.verdict = verdict_open(profile, options, VERDICT_SAVED)};
    struct subject subject = subject_open(profile, NULL);
    part.sentence = subject_alarm_first(&subject, part.verdict.sentence);
    subject_close(&subject);

    struct leaks *leaks = &part.verdict.leaks;
    struct intern own = {0};
    for (size_t i = 0; i < leaks->growing; i++)
        add_site(verdict, verdict_site_open(profile, &leaks->rows[i], options->text[OPTION_APP]), &own);
    intern_clear(&own);
    add_findings(verdict, finding_view_open_all(profile, leaks, options->text[OPTION_APP], false));
    verdict->may_be_refill |= verdict_may_be_refill(&part.verdict, &profile->facts);
    free(leaks->rows);
    leaks->rows = NULL;
    leaks->count = leaks->growing = 0;
    verdict->parts = memory_grow(verdict->parts, &verdict->capacity, verdict->count + 1, sizeof part);
    verdict->parts[verdict->count++] = part;
}

void fleet_verdict_clear(struct fleet_verdict *verdict)
{
    for (size_t i = 0; i < verdict->count; i++) {
        verdict_close(&verdict->parts[i].verdict);
        free(verdict->parts[i].sentence);
    }
    for (uint32_t i = 0; i < verdict->keys.count; i++)
        verdict_site_close(&verdict->growing[i]);
    finding_view_close_all(&verdict->findings);
    free(verdict->parts);
    free(verdict->growing);
    intern_clear(&verdict->keys);
    *verdict = (struct fleet_verdict){0};
}

const struct verdict_site *fleet_verdict_find(const struct fleet_verdict *verdict, const char *site,
                                              const char *class_name)
{
    char *key = key_of(site, class_name);
    uint32_t id = 0;
    bool found = intern_find(&verdict->keys, key, strlen(key), &id);
    free(key);
    return found ? &verdict->growing[id] : NULL;
}

static int fastest_first(const void *left, const void *right)
{
    const struct verdict_site *const *a = left, *const *b = right;
    double difference = (*b)->row.rate.bytes_per_hour - (*a)->row.rate.bytes_per_hour;
    return (difference > 0) - (difference < 0);
}

const struct verdict_site **fleet_verdict_fastest(const struct fleet_verdict *verdict)
{
    const struct verdict_site **sites = memory_new(verdict->keys.count, sizeof(struct verdict_site *));
    for (uint32_t i = 0; i < verdict->keys.count; i++)
        sites[i] = &verdict->growing[i];
    qsort(sites, verdict->keys.count, sizeof(struct verdict_site *), fastest_first);
    return sites;
}

static int rank_of(const struct verdict *verdict)
{
    return verdict->leaks.answer == LEAKS_FOUND ? 0 : verdict->settled ? 2 : 1;
}

static double time_left(const struct verdict *verdict)
{
    return verdict->leaks.full_in_ms < 0 ? INFINITY : verdict->leaks.full_in_ms;
}

static int most_urgent_first(const void *left, const void *right, void *context)
{
    const struct fleet_verdict_part *parts = context;
    size_t i = *(const size_t *)left, j = *(const size_t *)right;
    const struct verdict *a = &parts[i].verdict, *b = &parts[j].verdict;
    if (rank_of(a) != rank_of(b))
        return rank_of(a) - rank_of(b);
    if (time_left(a) != time_left(b))
        return time_left(a) < time_left(b) ? -1 : 1;
    return (i > j) - (i < j);
}

size_t *fleet_verdict_by_urgency(const struct fleet_verdict *verdict)
{
    size_t *order = memory_new(verdict->count, sizeof *order);
    for (size_t i = 0; i < verdict->count; i++)
        order[i] = i;
    qsort_r(order, verdict->count, sizeof *order, most_urgent_first, verdict->parts);
    return order;
}

static size_t count_settled(const struct fleet_verdict *verdict)
{
    size_t settled = 0;
    for (size_t i = 0; i < verdict->count; i++)
        settled += verdict->parts[i].verdict.settled;
    return settled;
}

const char *fleet_verdict_answer(const struct fleet_verdict *verdict)
{
    if (verdict->findings.count > 0)
        return "growing";
    return count_settled(verdict) == verdict->count ? "none" : "unsettled";
}

static char *say_full_first(const struct fleet_verdict *verdict, const struct fleet *fleet)
{
    const struct fleet_part *first = NULL;
    double ms = 0;
    bool running = false;
    for (size_t i = 0; i < fleet->count; i++) {
        double own_ms = verdict->parts[i].verdict.leaks.full_in_ms;
        bool runs = jvm_info_is_running(&fleet->parts[i].summary->facts);
        /* One that still runs matters more than any that has ended. */
        if (own_ms >= 0 && (!first || (runs != running ? runs : own_ms < ms))) {
            first = &fleet->parts[i];
            ms = own_ms;
            running = runs;
        }
    }
    if (!first)
        return memory_format("%s", "");
    const struct jvm_info *facts = &first->summary->facts;
    const char *target = first->target;
    if (strtoll(target, NULL, 10) == facts->pid && !target[strspn(target, "0123456789")])
        target = facts->name;
    if (ms < 1000)
        return memory_format(" The heap of %s (pid %" PRId64 ") %s full.", target, facts->pid, running ? "is" : "was");
    return memory_format(" The heap of %s (pid %" PRId64 ") %s full first, in about %s.", target, facts->pid,
                         running ? "is" : "would have been", units_duration(ms).text);
}

static char *say_growing(const struct fleet_verdict *verdict, const struct fleet *fleet)
{
    const struct finding_view *first = verdict->findings.items;
    const char *holder = finding_words_holder(first);
    bool is_heap = first->facts.kind == FINDING_HEAP;
    char *full = say_full_first(verdict, fleet);
    struct words by = finding_words_by(first->facts.rate, first->window_ms), others = {""};
    if (verdict->findings.count > 1)
        others = units_words(" It is the fastest of %zu leaks.", verdict->findings.count);
    char *text = memory_format("%s leaks %s%sin %zu of %zu JVMs%s%s%s%s%s.%s%s",
                               first->site || is_heap ? finding_words_site(first) : "Something",
                               is_heap ? "" : outside_words_what(first), is_heap ? "" : " ", first->jvms, fleet->count,
                               *by.text ? "," : "", by.text, *by.text && first->jvms > 1 ? " in all" : "",
                               holder ? ", held by " : "", holder ? holder : "", others.text, full);
    free(full);
    return text;
}

/* Takes the text, and returns a longer one if `count` is not 0. */
static char *with_count(char *text, const char *what, size_t count, size_t all)
{
    if (count == 0)
        return text;
    char *longer = memory_format("%s%s%s %zu of %zu JVMs.", text, *text ? " " : "", what, count, all);
    free(text);
    return longer;
}

char *fleet_verdict_sentence(const struct fleet_verdict *verdict, const struct fleet *fleet)
{
    size_t all = verdict->count, settled = count_settled(verdict), outside = 0;
    for (size_t i = 0; i < all; i++)
        outside += verdict->parts[i].verdict.outside != NULL;
    char *text = verdict->findings.count > 0
                     ? say_growing(verdict, fleet)
                     : with_count(memory_format("%s", ""), "Nothing is growing in the heaps of", settled, all);
    text = with_count(text, "Direct buffers grow in steps in", outside, all);
    return with_count(text, "There is no verdict for", all - settled, all);
}
