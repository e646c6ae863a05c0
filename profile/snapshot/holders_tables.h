/* The tables of a profile's last search for holders. */
#ifndef PROFILE_SNAPSHOT_HOLDERS_TABLES_H
#define PROFILE_SNAPSHOT_HOLDERS_TABLES_H

#include "profile/snapshot/row.h"

extern const struct row_table holders_tables[];

#endif
