/* The report as a file: the page in page/, with its data inside. */
#ifndef TOOLS_REPORT_REPORT_PAGE_H
#define TOOLS_REPORT_REPORT_PAGE_H

#include <jansson.h>
#include <stdbool.h>

/* A string with all that comes before the data. page/embed.sh defines it. */
extern const unsigned char report_page_start[];

/* Leaves `fd` open. Returns 0 or an errno. */
int report_page_write(const json_t *data, int fd, bool gzip);

#endif
