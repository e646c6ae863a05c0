/*
 * Which of one build's lambdas is which of the other's, and so for any names that differ only in a compiler's numbers.
 * One more lambda renumbers all that follow it, so equal names prove nothing once a file has been edited.
 */
#ifndef PROFILE_QUERY_DIFF_PAIRS_H
#define PROFILE_QUERY_DIFF_PAIRS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    DIFF_BEFORE,
    DIFF_AFTER,
    DIFF_SIDES
};

enum {
    DIFF_TELLING_SAMPLES = 5 /* what has no more may be missing from the other side by chance */
};

/* A method or an allocated class, as one side has it. */
struct diff_member {
    const char *name;
    int side;
    uint64_t samples;
    int32_t line;  /* the first that was seen, or 0 */
    uint32_t kind; /* equal for those that do alike */
    uint32_t id;   /* of no other member */

    /* The result. */
    uint32_t identity; /* equal for those that are compared with each other; it starts equal for equal names */
    bool summed;       /* several of one side have that identity, for they could not be told apart */
};

/* Takes all members of one pattern, and reorders the array. `edited` says that lines of their file have moved. */
void diff_pairs_find(struct diff_member **members, size_t count, bool edited);

#endif
