/* `top --by thread`: a table for each thread. The view's `shown` is here the most rows of one thread. */
#ifndef TOOLS_VIEW_TOP_THREADS_H
#define TOOLS_VIEW_TOP_THREADS_H

#include "tools/view/ranking.h"

void top_threads_print(const struct view *view, size_t most_threads, FILE *out);

/* Adds "threads" to the summary, and drops each thread's rows beyond `shown`, which then counts all that are left. */
void top_threads_prepare_json(struct view *view);

#endif
