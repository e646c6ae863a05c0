/* Gives each site and class of a profile a dense number, and remembers it for each origin. */
#ifndef PROFILE_MODEL_SITE_INDEX_H
#define PROFILE_MODEL_SITE_INDEX_H

#include "profile/model/profile.h"

/* Starts zeroed. It serves one profile, until that one's ids change. */
struct site_index {
    struct intern names; /* by number: the site and the class, each terminated */
    uint32_t *numbers;   /* by origin: its number plus one, or 0 while nobody has asked */
    size_t known, capacity;
};

uint32_t site_index_of(struct site_index *index, const struct profile *profile, uint32_t origin);

const char *site_index_site(const struct site_index *index, uint32_t number);
const char *site_index_class(const struct site_index *index, uint32_t number);

/* Adds the names if they are new. */
uint32_t site_index_named(struct site_index *index, const char *site, const char *class_name);

void site_index_clear(struct site_index *index);

/* Origins of one profile have equal keys if they have the same site and class. */
struct site_key {
    uint32_t class_name;
    char site[SITE_TEXT_SIZE];
};

/* Returns how many of the key's bytes count. */
size_t site_index_key(struct site_key *key, const struct profile *profile, uint32_t origin, const char *app);

#endif
