#include "tools/cmd/growth_check.h"

#include "tools/cli/message.h"

int growth_check(const struct verdict *verdict, const struct options *options, bool quiet)
{
    size_t found = verdict->findings.confirmed;
    if (!options->text[OPTION_FAIL_ON_GROWTH] || (found == 0 && verdict->settled))
        return EXIT_DONE;
    fflush(stdout);
    if (found > 0 && !quiet)
        message("--fail-on-growth: %zu %s confirmed", found, found == 1 ? "leak is" : "leaks are");
    else if (!quiet)
        message("--fail-on-growth: the data could not settle whether the JVM leaks");
    return found > 0 ? EXIT_FAILED : EXIT_UNSETTLED;
}
