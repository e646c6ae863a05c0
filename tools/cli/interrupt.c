#include "tools/cli/interrupt.h"

#include <signal.h>
#include <stddef.h>

static struct sigaction usual;
static volatile sig_atomic_t has_come;

static void note(int number)
{
    has_come = 1;
    sigaction(number, &usual, NULL);
}

void interrupt_catch(void)
{
    if (sigaction(SIGINT, NULL, &usual) == 0 && usual.sa_handler != SIG_IGN)
        sigaction(SIGINT, &(struct sigaction){.sa_handler = note, .sa_flags = SA_RESTART}, NULL);
}

bool interrupt_has_come(void)
{
    return has_come;
}
