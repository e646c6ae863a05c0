#include "tools/report/report_page.h"

#include "profile/util/gzout.h"
#include "profile/util/memory.h"

#include <string.h>

static void put_text(struct gzout *out, const char *text)
{
    gzout_put(out, text, strlen(text));
}

/* Only a '<' can end a script element or start a comment in it. In JSON it stands only in strings. */
static int put_json(const char *bytes, size_t length, void *out)
{
    const char *end = bytes + length;
    for (const char *mark; (mark = memchr(bytes, '<', (size_t)(end - bytes))); bytes = mark + 1) {
        gzout_put(out, bytes, (size_t)(mark - bytes));
        put_text(out, "\\u003c");
    }
    gzout_put(out, bytes, (size_t)(end - bytes));
    return 0;
}

int report_page_write(const json_t *data, int fd, bool gzip)
{
    struct gzout out = gzout_start(fd, gzip ? GZOUT_SMALL : GZOUT_PLAIN);
    put_text(&out, (const char *)report_page_start);
    put_text(&out, "<script id=\"data\" type=\"application/json\">");
    if (json_dump_callback(data, put_json, &out, JSON_COMPACT | JSON_REAL_PRECISION(9)) != 0)
        memory_exhausted();
    put_text(&out, "</script>\n</body>\n</html>\n");
    return gzout_finish(&out);
}
