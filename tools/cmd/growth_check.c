#include "tools/cmd/growth_check.h"

#include "tools/cli/message.h"

int growth_check(const struct verdict *verdict, const struct options *options, bool quiet)
{
    size_t growing = verdict->leaks.growing;
    if (!options->text[OPTION_FAIL_ON_GROWTH] || (growing == 0 && verdict->settled))
        return EXIT_DONE;
    fflush(stdout);
    if (growing > 0 && !quiet)
        message("--fail-on-growth: %zu %s growing", growing, growing == 1 ? "site is" : "sites are");
    else if (!quiet)
        message("--fail-on-growth: the data could not settle whether a site grows");
    return growing > 0 ? EXIT_FAILED : EXIT_UNSETTLED;
}
