/* A census's class loaders, counted by class, with what keeps them from being unloaded. */
#ifndef PROFILE_CENSUS_CENSUS_LOADERS_H
#define PROFILE_CENSUS_CENSUS_LOADERS_H

#include "profile/model/census.h"

struct census_loader_class {
    const char *name;
    uint64_t count, classes;
    bool reflection; /* the JDK makes one of these for each method that is often called by reflection */
    const struct wire_census_loaders *keepers; /* that of the most loaders first */
    size_t keeper_count;
};

/* Points into its census. */
struct census_loaders {
    struct census_loader_class *items; /* that with the most defined classes first, and reflection's last */
    size_t count;
    struct wire_census_loaders *keepers;
};

struct census_loaders census_loaders_of(const struct census *census);
void census_loaders_clear(struct census_loaders *loaders);

/* Whether two keepers' paths differ only in the thread at their root. */
bool census_loaders_are_kept_alike(const struct census *census, const struct wire_census_loaders *keeper,
                                   const struct wire_census_loaders *other);

#endif
