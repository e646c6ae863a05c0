/* The tables that hold a profile's peaks, as entries for snapshot_tables. Each row starts with its kind of peak. */
#ifndef PROFILE_SNAPSHOT_PEAK_TABLES_H
#define PROFILE_SNAPSHOT_PEAK_TABLES_H

#include "profile/model/peak.h"
#include "profile/snapshot/sample_tables.h"

enum {
    SNAPSHOT_PEAK_SIZE = 1 + 8 * JVM_INFO_PEAK_FACTS + 8 + SNAPSHOT_ESTIMATE_SIZE,
    SNAPSHOT_PEAK_TOTAL_SIZE = 1 + 4 + SNAPSHOT_ESTIMATE_SIZE + 16,
    SNAPSHOT_PEAK_SAMPLE_SIZE = 1 + 1 + 8 + SNAPSHOT_SAMPLE_SIZE,
};

size_t snapshot_count_peaks(const struct profile *profile);
void snapshot_put_peak(struct snapshot_out *out, size_t row);
void snapshot_get_peak(struct snapshot_in *in);

size_t snapshot_count_peak_totals(const struct profile *profile);
void snapshot_put_peak_total(struct snapshot_out *out, size_t row);
void snapshot_get_peak_total(struct snapshot_in *in);

size_t snapshot_count_peak_samples(const struct profile *profile);
void snapshot_put_peak_sample(struct snapshot_out *out, size_t row);
void snapshot_get_peak_sample(struct snapshot_in *in);

#endif
