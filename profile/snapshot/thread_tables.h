/* The table of allocation totals by thread and origin. It follows the table of origins. */
#ifndef PROFILE_SNAPSHOT_THREAD_TABLES_H
#define PROFILE_SNAPSHOT_THREAD_TABLES_H

#include "profile/snapshot/row.h"

extern const struct row_table thread_tables[];

#endif
