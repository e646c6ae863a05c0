/* The history's tables: its sites, its points, and for each pair of them a cell and its turnover. */
#ifndef PROFILE_SNAPSHOT_HISTORY_TABLES_H
#define PROFILE_SNAPSHOT_HISTORY_TABLES_H

#include "profile/snapshot/row.h"

extern const struct row_table history_tables[];

#endif
