#include "daemon/metrics/metrics_text.h"

#include "profile/util/memory.h"

#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <string.h>

#define PREFIX "heapsample_"

void metrics_text_family(FILE *out, const struct metrics_family *family)
{
    const char *last_word = strrchr(family->name, '_');
    bool counts = last_word && strcmp(last_word, "_total") == 0;
    fprintf(out, "# HELP " PREFIX "%s %s\n", family->name, family->help);
    fprintf(out, "# TYPE " PREFIX "%s %s\n", family->name, counts ? "counter" : "gauge");
}

void metrics_text_series(FILE *out, const struct metrics_family *family, const char *labels, double value)
{
    if (isfinite(value))
        fprintf(out, PREFIX "%s%s%s%s %.15g\n", family->name, *labels ? "{" : "", labels, *labels ? "}" : "", value);
}

static void write_label(FILE *out, const char *name, const char *value)
{
    fprintf(out, "%s%s=\"", ftell(out) > 0 ? "," : "", name);
    for (; *value; value++) {
        if (strchr("\\\"\n", *value))
            fputc('\\', out);
        fputc(*value == '\n' ? 'n' : *value, out);
    }
    fputc('"', out);
}

char *metrics_text_labels(const char *before, ...)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        memory_exhausted();
    fputs(before, out);
    va_list pairs;
    va_start(pairs, before);
    for (const char *name = va_arg(pairs, const char *); name; name = va_arg(pairs, const char *))
        write_label(out, name, va_arg(pairs, const char *));
    va_end(pairs);
    if (fclose(out) != 0)
        memory_exhausted();
    return text;
}
