#include "tools/report_page.h"

#include "profile/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <zlib.h>

static bool put(gzFile out, const char *bytes, size_t length)
{
    return gzfwrite(bytes, 1, length, out) == length;
}

static bool put_text(gzFile out, const char *text)
{
    return put(out, text, strlen(text));
}

/* Only a '<' can end a script element or start a comment in it. In JSON it stands only in strings. */
static int put_json(const char *bytes, size_t length, void *out)
{
    const char *end = bytes + length;
    for (const char *mark; (mark = memchr(bytes, '<', (size_t)(end - bytes))); bytes = mark + 1) {
        if (!put(out, bytes, (size_t)(mark - bytes)) || !put_text(out, "\\u003c"))
            return -1;
    }
    return put(out, bytes, (size_t)(end - bytes)) ? 0 : -1;
}

int report_page_write(const json_t *data, int fd, bool gzip)
{
    int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    if (copy < 0)
        return errno;
    gzFile out = gzdopen(copy, gzip ? "w" : "wT");
    if (!out)
        memory_exhausted();
    errno = EIO;
    bool done = put_text(out, (const char *)report_page_start) &&
                put_text(out, "<script id=\"data\" type=\"application/json\">") &&
                json_dump_callback(data, put_json, out, JSON_COMPACT | JSON_REAL_PRECISION(9)) == 0 &&
                put_text(out, "</script>\n</body>\n</html>\n");
    int error = done ? 0 : errno;
    return gzclose(out) != Z_OK && done ? errno : error;
}
