/* The tables of a profile's censuses. */
#ifndef PROFILE_SNAPSHOT_CENSUS_TABLES_H
#define PROFILE_SNAPSHOT_CENSUS_TABLES_H

#include "profile/snapshot/row.h"

extern const struct row_table census_tables[];

/* After the last table: fails the reader if the parts of a census hold more than their whole. */
void census_tables_check(struct decoder *in, const struct profile *profile);

#endif
