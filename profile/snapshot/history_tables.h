/* The history's tables in a snapshot: its sites, its points, and for each pair of them a cell and its turnover. */
#ifndef PROFILE_SNAPSHOT_HISTORY_TABLES_H
#define PROFILE_SNAPSHOT_HISTORY_TABLES_H

#include "profile/snapshot/sample_tables.h"

enum {
    SNAPSHOT_HISTORY_SITE_SIZE = 16,
    SNAPSHOT_HISTORY_POINT_SIZE = 69,
    SNAPSHOT_HISTORY_CELL_SIZE = 16,
    SNAPSHOT_HISTORY_TURNOVER_SIZE = 12,
};

size_t snapshot_count_history_sites(const struct profile *profile);
void snapshot_put_history_site(struct snapshot_out *out, size_t row);
void snapshot_get_history_site(struct snapshot_in *in);

size_t snapshot_count_history_points(const struct profile *profile);
void snapshot_put_history_point(struct snapshot_out *out, size_t row);
void snapshot_get_history_point(struct snapshot_in *in);

size_t snapshot_count_history_cells(const struct profile *profile);
void snapshot_put_history_cell(struct snapshot_out *out, size_t row);
void snapshot_get_history_cell(struct snapshot_in *in);

/* There is one for each cell. */
void snapshot_put_history_turnover(struct snapshot_out *out, size_t row);
void snapshot_get_history_turnover(struct snapshot_in *in);

#endif
