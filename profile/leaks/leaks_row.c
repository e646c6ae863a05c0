#include "profile/leaks/leaks_row.h"

bool leaks_is_suspect(const struct leaks_row *row)
{
    return row->verdict == LEAKS_UNKNOWN && !row->sparse && row->rate.bytes_per_hour > row->rate.error / 2;
}

const char *leaks_verdict_name(enum leaks_verdict verdict)
{
    static const char *const names[] = {"growing", "unknown", "plateau", "churn"};
    return names[verdict];
}
