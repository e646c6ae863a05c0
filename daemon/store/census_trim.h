/* Shrinks a census for keeping. An agent sends a path for every sample, and most of those hold next to nothing. */
#ifndef DAEMON_STORE_CENSUS_TRIM_H
#define DAEMON_STORE_CENSUS_TRIM_H

#include "profile/model/census.h"

enum {
    CENSUS_TRIM_PARTS =
        8192 /* a node is light if it has less than one such part of the bytes and of the direct bytes */
};

/*
 * A new census, without the light nodes that lead to no row's holder, end or sharer, and to no class loaders. Their
 * figures stay in their parents'. The census must have passed census_check_sums, and its places are sorted.
 */
struct census *census_trim(const struct census *census, const struct places *places);

#endif
