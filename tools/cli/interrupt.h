/* Ctrl-C as a request to finish early. A second one does what the first would have done without this. */
#ifndef TOOLS_CLI_INTERRUPT_H
#define TOOLS_CLI_INTERRUPT_H

#include <stdbool.h>

/* From now on. The signal also ends a wait in poll. */
void interrupt_catch(void);

bool interrupt_has_come(void);

#endif
