#include "profile/util/text.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* The size of the UTF-8 character at `at`, or 0 when there is none. */
static size_t read_character(const unsigned char *at, size_t left, uint32_t *code)
{
    static const uint32_t lowest[] = {0, 0, 0x80, 0x800, 0x10000};
    *code = at[0];
    if (at[0] < 0x80)
        return 1;
    size_t size = 2 + (at[0] >= 0xE0) + (at[0] >= 0xF0);
    if (at[0] < 0xC0 || at[0] > 0xF4 || size > left)
        return 0;
    *code &= 0x7FU >> size;
    for (size_t i = 1; i < size; i++) {
        if ((at[i] & 0xC0) != 0x80)
            return 0;
        *code = *code << 6 | (at[i] & 0x3F);
    }
    bool surrogate = *code >= 0xD800 && *code <= 0xDFFF;
    return *code >= lowest[size] && *code <= 0x10FFFF && !surrogate ? size : 0;
}

/* C0, DEL, C1, and the marks that break a line or reverse its direction. */
static bool is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

size_t text_clean(char *out, size_t capacity, const char *bytes, size_t length)
{
    size_t written = 0;
    for (size_t i = 0; i < length;) {
        uint32_t code = 0;
        size_t size = read_character((const unsigned char *)bytes + i, length - i, &code);
        bool printable = size > 0 && !is_control(code);
        size_t out_size = printable ? size : 1;
        if (written + out_size >= capacity)
            break;
        memcpy(out + written, printable ? bytes + i : "?", out_size);
        written += out_size;
        i += size > 0 ? size : 1;
    }
    out[written] = '\0';
    return written;
}
