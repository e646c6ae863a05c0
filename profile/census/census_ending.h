/* What held the most in a heap that ran out, or may have. It points into no census, so a summary can carry it. */
#ifndef PROFILE_CENSUS_CENSUS_ENDING_H
#define PROFILE_CENSUS_CENSUS_ENDING_H

#include "profile/census/census_path.h"
#include "profile/model/jvm_info.h"

/* Zeroed if there is nothing to say. */
struct census_ending {
    struct string_list path;  /* for programs */
    struct string_list brief; /* for people */
    size_t holder;            /* a link of both */
    int64_t time_ms;          /* of the census */
    int64_t bytes, census_bytes;
};

/*
 * The heaviest strong row of the census nearest to the last OutOfMemoryError, or to the end of a JVM that was lost.
 * With neither, that of the latest census if a full heap caused it.
 */
struct census_ending census_ending_of(const struct censuses *censuses, const struct jvm_info *facts);

void census_ending_clear(struct census_ending *ending);

/* A new object, or NULL if there is nothing to say. */
json_t *census_ending_json(const struct census_ending *ending);

/* Reads that back. Takes NULL. */
struct census_ending census_ending_parse(const json_t *json);

#endif
