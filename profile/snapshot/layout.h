/* The names and numbers on which the writer and the reader of snapshots agree. docs/format.md explains them. */
#ifndef PROFILE_SNAPSHOT_LAYOUT_H
#define PROFILE_SNAPSHOT_LAYOUT_H

/* With the version after it, the text of the first record. */
#define SNAPSHOT_MARKER "heapsample snapshot, format "

#define SNAPSHOT_CLASS "heapsample.Snapshot"
#define SNAPSHOT_SAMPLE_CLASS "heapsample.Sample"
#define SNAPSHOT_FACT_PREFIX "fact_"

enum {
    SNAPSHOT_VERSION = 1,
    SNAPSHOT_EMPTY_TRACE = 1,
    SNAPSHOT_SAMPLE_SIZE = 48,      /* of a sample as a row */
    SNAPSHOT_SAMPLE_LEAD_SIZE = 12, /* of the fields before that row in an instance, which only viewers use */
};

#endif
