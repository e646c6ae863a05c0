#include "profile/util/gzout.h"

#include "profile/util/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <zlib.h>

struct gzout gzout_start(int fd, enum gzout_packing packing)
{
    static const char *const modes[] = {[GZOUT_PLAIN] = "wbT", [GZOUT_FAST] = "wb1", [GZOUT_SMALL] = "wb"};
    int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    if (copy < 0)
        return (struct gzout){.error = errno};
    gzFile file = gzdopen(copy, modes[packing]);
    if (!file)
        memory_exhausted();
    return (struct gzout){.file = file};
}

void gzout_put(struct gzout *out, const void *bytes, size_t size)
{
    if (!out->error && gzfwrite(bytes, 1, size, out->file) != size)
        out->error = errno ? errno : EIO;
}

int gzout_finish(struct gzout *out)
{
    if (out->file && gzclose(out->file) != Z_OK && !out->error)
        out->error = errno ? errno : EIO;
    return out->error;
}
