#include "profile/query/diff_pairs.h"

#include <stdlib.h>
#include <string.h>

enum {
    SHIFTED_MAX = 64 /* the search for a shift takes the cube of this */
};

/* Some members of each side, in the order of their numbers. */
struct sides {
    struct diff_member **items[DIFF_SIDES];
    size_t counts[DIFF_SIDES];
};

static int by_name(const void *left, const void *right)
{
    const struct diff_member *const *a = left, *const *b = right;
    return strverscmp((*a)->name, (*b)->name);
}

static int by_side(const void *left, const void *right)
{
    const struct diff_member *const *a = left, *const *b = right;
    return (*a)->side != (*b)->side ? (*a)->side - (*b)->side : by_name(left, right);
}

static int by_kind(const void *left, const void *right)
{
    const struct diff_member *const *a = left, *const *b = right;
    return ((*a)->kind > (*b)->kind) - ((*a)->kind < (*b)->kind);
}

static struct sides split(struct diff_member **members, size_t count)
{
    qsort(members, count, sizeof(struct diff_member *), by_side);
    size_t before = 0;
    while (before < count && members[before]->side == DIFF_BEFORE)
        before++;
    return (struct sides){{members, members + before}, {before, count - before}};
}

static bool is_telling(const struct diff_member *member)
{
    return member->samples > DIFF_TELLING_SAMPLES;
}

static bool all_are_telling(struct diff_member *const *members, size_t count)
{
    while (count > 0 && is_telling(members[count - 1]))
        count--;
    return count == 0;
}

/* A name that only comes or only goes is a change in behaviour, as two runs of one build show it. */
static bool is_renumbered(struct diff_member **members, size_t count)
{
    qsort(members, count, sizeof(struct diff_member *), by_name);
    bool shared = false, telling = false, only[DIFF_SIDES] = {false};
    for (size_t i = 0; i < count; i++) {
        if (i + 1 == count || by_name(&members[i], &members[i + 1]) != 0) {
            only[members[i]->side] = true;
            telling |= is_telling(members[i]);
            continue;
        }
        if (members[i]->kind != members[i + 1]->kind && all_are_telling(members + i, 2))
            return true;
        shared = true;
        i++;
    }
    return only[DIFF_BEFORE] && only[DIFF_AFTER] && (telling || !shared);
}

/* A compiler numbers them in the order of the source, so as many on each side are the same ones in turn. */
static bool pair_in_order(struct diff_member **members, size_t count)
{
    struct sides sides = split(members, count);
    struct diff_member **before = sides.items[DIFF_BEFORE], **after = sides.items[DIFF_AFTER];
    if (sides.counts[DIFF_BEFORE] != sides.counts[DIFF_AFTER])
        return false;
    bool same_names = true;
    for (size_t i = 0; i < count / 2; i++)
        same_names &= by_name(&before[i], &after[i]) == 0;
    if (count > 2 && !same_names && !all_are_telling(members, count))
        return false;
    for (size_t i = 0; i < count / 2; i++)
        after[i]->identity = before[i]->identity;
    return true;
}

/* The one member of a side that is like `other` and `shift` lines further down, or NULL. */
static struct diff_member *shifted(const struct sides *sides, const struct diff_member *other, int64_t shift)
{
    struct diff_member *found = NULL;
    for (size_t i = 0; i < sides->counts[!other->side]; i++) {
        struct diff_member *member = sides->items[!other->side][i];
        if (member->kind != other->kind || member->line != other->line + shift)
            continue;
        if (found)
            return NULL;
        found = member;
    }
    return found;
}

/* Where one side has more, the others may have kept their distances in lines. That must leave just one choice. */
static bool pair_by_shift(const struct sides *sides)
{
    int fewer = sides->counts[DIFF_AFTER] < sides->counts[DIFF_BEFORE] ? DIFF_AFTER : DIFF_BEFORE;
    struct diff_member **few = sides->items[fewer];
    size_t count = sides->counts[fewer], fits = 0;
    if (count < 2 || sides->counts[!fewer] > SHIFTED_MAX || !all_are_telling(few, count))
        return false;
    int64_t found = 0;
    for (size_t i = 0; i < sides->counts[!fewer]; i++) {
        int64_t shift = (int64_t)sides->items[!fewer][i]->line - few[0]->line;
        size_t placed = 0;
        while (placed < count && shifted(sides, few[placed], shift) &&
               (placed == 0 || few[placed]->line != few[placed - 1]->line))
            placed++;
        fits += placed == count;
        found = placed == count ? shift : found;
    }
    for (size_t i = 0; fits == 1 && i < count; i++)
        few[i]->identity = shifted(sides, few[i], found)->identity;
    return fits == 1;
}

/* A wrong pair would show growth that is not there, and a sum is only coarse. */
static void pair_or_sum(struct diff_member **members, size_t count)
{
    struct sides sides = split(members, count);
    if (sides.counts[DIFF_BEFORE] == 0 || sides.counts[DIFF_AFTER] == 0 || pair_by_shift(&sides))
        return;
    for (size_t i = 0; i < count; i++) {
        members[i]->identity = members[0]->id;
        members[i]->summed = count > 2;
    }
}

void diff_pairs_find(struct diff_member **members, size_t count, bool edited)
{
    if (!edited && !is_renumbered(members, count))
        return;
    for (size_t i = 0; i < count; i++)
        members[i]->identity = members[i]->id;
    qsort(members, count, sizeof(struct diff_member *), by_kind);
    size_t left = 0; /* those that found no partner of their kind gather at the front */
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && members[end]->kind == members[start]->kind)
            end++;
        if (pair_in_order(members + start, end - start))
            continue;
        memmove(members + left, members + start, (end - start) * sizeof(struct diff_member *));
        left += end - start;
    }
    pair_or_sum(members, left);
}
