#include "profile/util/text.h"

#include <stdbool.h>
#include <string.h>
#include <unistr.h>

/* C0, DEL, C1, and the marks that break a line or reverse its direction. */
static bool is_control(ucs4_t code)
{
    return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

size_t text_clean(char *out, size_t capacity, const char *bytes, size_t length)
{
    size_t written = 0;
    for (size_t i = 0; i < length;) {
        ucs4_t code = 0;
        int size = u8_mbtoucr(&code, (const uint8_t *)bytes + i, length - i);
        bool printable = size > 0 && !is_control(code);
        size_t out_size = printable ? (size_t)size : 1;
        if (written + out_size >= capacity)
            break;
        memcpy(out + written, printable ? bytes + i : "?", out_size);
        written += out_size;
        i += size > 0 ? (size_t)size : 1;
    }
    out[written] = '\0';
    return written;
}
