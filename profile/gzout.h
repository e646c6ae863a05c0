/* Buffered output to a blocking descriptor, gzipped or not. The first error sticks, and gzout_finish returns it. */
#ifndef PROFILE_GZOUT_H
#define PROFILE_GZOUT_H

#include <stdbool.h>
#include <stddef.h>

struct gzout {
    struct gzFile_s *file;
    int error;
};

struct gzout gzout_start(int fd, bool gzip);

void gzout_put(struct gzout *out, const void *bytes, size_t size);

/* Returns 0 or an errno, and leaves the descriptor open. */
int gzout_finish(struct gzout *out);

#endif
