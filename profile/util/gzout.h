/* Buffered output to a blocking descriptor, gzipped or not. The first error sticks, and gzout_finish returns it. */
#ifndef PROFILE_UTIL_GZOUT_H
#define PROFILE_UTIL_GZOUT_H

#include <stddef.h>

struct gzout {
    struct gzFile_s *file;
    int error;
};

enum gzout_packing {
    GZOUT_PLAIN,
    GZOUT_FAST,
    GZOUT_SMALL,
};

struct gzout gzout_start(int fd, enum gzout_packing packing);

void gzout_put(struct gzout *out, const void *bytes, size_t size);

/* Returns 0 or an errno, and leaves the descriptor open. */
int gzout_finish(struct gzout *out);

#endif
