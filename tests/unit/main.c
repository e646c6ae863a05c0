#include "tests/unit/unit.h"

#include <errno.h>
#include <stdlib.h>
#include <xxhash.h>

uint64_t unit_random(uint64_t *seed)
{
    *seed += 0x9e3779b97f4a7c15U;
    return XXH64(seed, sizeof *seed, 0);
}

double unit_uniform(uint64_t *seed)
{
    return (double)(unit_random(seed) >> 11) * 0x1p-53;
}

int main(void)
{
    Suite *suite = suite_create(program_invocation_short_name);
    TCase *tests = tcase_create("unit");
    tcase_set_timeout(tests, 120); /* catches a hang; no test measures speed */
    unit_tests(tests);
    suite_add_tcase(suite, tests);

    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
