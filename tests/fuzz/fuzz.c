#include "tests/fuzz/fuzz.h"

#include <err.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static const char *corpus;

void fuzz_add_seed(const void *bytes, size_t size)
{
    static int count;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/seed-%d", corpus, count++);
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0)
        err(EXIT_FAILURE, "%s", path);
}

/* libFuzzer calls it before it reads the corpus. */
int LLVMFuzzerInitialize(const int *argc, char **const *argv)
{
    (void)argc;
    (void)argv;
    corpus = getenv("FUZZ_CORPUS");
    if (corpus)
        fuzz_make_seeds();
    return 0;
}
