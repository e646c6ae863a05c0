#include "agent/fork/call_filter.h"

#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

/* The kernel's own headers would have these, but a compiler for musl does not come with them. */
enum {
    SECCOMP_BY_FILTER = 2,
    FILTER_LOAD_WORD = 0x20,
    FILTER_IF_EQUAL = 0x15,
    FILTER_IF_ANY_BIT = 0x45,
    FILTER_RETURN = 0x06,
    VERDICT_ERRNO = 0x00050000,
    VERDICT_ALLOW = 0x7fff0000,
    CALL_NUMBER_AT = 0,
    CALL_ARGUMENTS_AT = 16,
};

enum {
    FILTER_STEPS_MAX = 64
};

struct filter_step {
    uint16_t code;
    uint8_t skip_if_true, skip_if_false;
    uint32_t operand;
};

struct filter {
    unsigned short length;
    const struct filter_step *steps;
};

/* The calls that change nothing outside the process. */
static const unsigned allowed_calls[] = {
    SYS_mmap,         SYS_munmap,      SYS_mremap,      SYS_mprotect,  SYS_madvise,         SYS_mincore,
    SYS_brk,          SYS_futex,       SYS_sched_yield, SYS_nanosleep, SYS_clock_nanosleep, SYS_clock_gettime,
    SYS_gettimeofday, SYS_getpid,      SYS_gettid,      SYS_read,      SYS_close,           SYS_exit,
    SYS_exit_group,   SYS_sigaltstack,
};

static const struct filter_step allow = {.code = FILTER_RETURN, .operand = VERDICT_ALLOW};
static const struct filter_step refuse = {.code = FILTER_RETURN, .operand = VERDICT_ERRNO | EPERM};

static struct filter_step *allow_reading(struct filter_step *step, unsigned call, unsigned flags_argument)
{
    *step++ = (struct filter_step){FILTER_IF_EQUAL, 0, 4, call};
    *step++ = (struct filter_step){.code = FILTER_LOAD_WORD, .operand = CALL_ARGUMENTS_AT + 8 * flags_argument};
    *step++ = (struct filter_step){FILTER_IF_ANY_BIT, 0, 1, O_WRONLY | O_RDWR | O_CREAT | O_TRUNC};
    *step++ = refuse;
    *step++ = allow;
    return step;
}

void call_filter_install(void)
{
    struct filter_step steps[FILTER_STEPS_MAX] = {{.code = FILTER_LOAD_WORD, .operand = CALL_NUMBER_AT}};
    struct filter_step *step = steps + 1;
    for (size_t i = 0; i < sizeof allowed_calls / sizeof *allowed_calls; i++) {
        *step++ = (struct filter_step){FILTER_IF_EQUAL, 0, 1, allowed_calls[i]};
        *step++ = allow;
    }
    step = allow_reading(step, SYS_openat, 2); /* the walk reads /proc/self/maps */
#ifdef SYS_open
    step = allow_reading(step, SYS_open, 1);
#endif
    *step++ = refuse;
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl(PR_SET_SECCOMP, SECCOMP_BY_FILTER, &(struct filter){(unsigned short)(step - steps), steps});
}
