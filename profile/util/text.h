/* Makes a name from a JVM or a file safe to print. */
#ifndef PROFILE_UTIL_TEXT_H
#define PROFILE_UTIL_TEXT_H

#include <stddef.h>

/*
 * Copies `length` bytes to `out` as a C string of valid UTF-8, with '?' for each control character and each byte that
 * is not UTF-8. What does not fit in `capacity` is cut between two characters. Returns the new length.
 */
size_t text_clean(char *out, size_t capacity, const char *bytes, size_t length);

#endif
