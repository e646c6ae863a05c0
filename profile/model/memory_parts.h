/* The gauges of a process's memory that the history keeps. */
#ifndef PROFILE_MODEL_MEMORY_PARTS_H
#define PROFILE_MODEL_MEMORY_PARTS_H

#include "profile/model/jvm_info.h"

/* Snapshots store them in this order. */
enum memory_part {
    /* These make up the resident size. */
    MEMORY_HEAP,
    MEMORY_DIRECT,
    MEMORY_METASPACE,
    MEMORY_CODE,
    MEMORY_STACKS,
    MEMORY_MALLOC,
    MEMORY_MALLOC_FREE,
    MEMORY_FILES,
    MEMORY_OTHER,
    MEMORY_RESIDENT_PARTS,
    /* The mapped buffers, whose resident pages are among the files. */
    MEMORY_MAPPED = MEMORY_RESIDENT_PARTS,
    MEMORY_CLASSES,
    MEMORY_LOADERS,
    MEMORY_THREADS,
    MEMORY_AGENT,
    MEMORY_OLD_COLLECTIONS,
    MEMORY_TIME, /* of the reading; 0 if there has been none */
    MEMORY_PARTS
};

struct memory_parts {
    int64_t of[MEMORY_PARTS];
};

struct memory_parts memory_parts_of(const struct jvm_info *facts);

/* For programs, such as "malloc_free", and for people, such as "freed memory that malloc keeps". */
const char *memory_parts_key(enum memory_part part);
const char *memory_parts_name(enum memory_part part);

/* The part with that key, or MEMORY_PARTS. */
enum memory_part memory_parts_find(const char *key);

#endif
