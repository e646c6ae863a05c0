/* The tables of the memory outside the heap: its samples, their totals, and its gauges in the history. */
#ifndef PROFILE_SNAPSHOT_OUTSIDE_TABLES_H
#define PROFILE_SNAPSHOT_OUTSIDE_TABLES_H

#include "profile/snapshot/row.h"

extern const struct row_table outside_tables[];

#endif
