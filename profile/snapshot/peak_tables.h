/* The tables of a profile's peaks. Each row starts with its kind of peak. */
#ifndef PROFILE_SNAPSHOT_PEAK_TABLES_H
#define PROFILE_SNAPSHOT_PEAK_TABLES_H

#include "profile/snapshot/row.h"

extern const struct row_table peak_tables[];

#endif
