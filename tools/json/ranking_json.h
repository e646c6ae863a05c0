/* A ranking's rows as JSON. A list of columns ends with NULL. */
#ifndef TOOLS_JSON_RANKING_JSON_H
#define TOOLS_JSON_RANKING_JSON_H

#include "tools/view/column.h"

/* Sets the columns' keys, each after the prefix. */
void ranking_json_figures(json_t *object, const char *prefix, const struct column *const *columns,
                          const struct ranking *ranking, const struct group_row *row);

/* Appends the rows to an array, with their names, figures and stacks. */
void ranking_json_rows(json_t *array, const struct column *const *columns, const struct ranking *ranking,
                       struct group_rows rows);

/* What the filter kept, or NULL if there is none. */
json_t *ranking_json_filter(const struct column *const *columns, const struct ranking *ranking);

#endif
