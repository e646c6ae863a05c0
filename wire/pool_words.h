/* The words that the names of thread pools are made of. */
#ifndef WIRE_POOL_WORDS_H
#define WIRE_POOL_WORDS_H

#include <stdbool.h>
#include <stddef.h>

enum {
    POOL_WORD_SIZE = 16
};

/* In lower case, and sorted. */
extern const char pool_words[][POOL_WORD_SIZE];
extern const size_t pool_word_count;

/* Ignores the case of ASCII letters. */
bool pool_words_have(const char *word, size_t length);

#endif
