/* Stands in for a JVM under musl: opens the agent with dlopen, and has it read the options in the second argument. */
#include <dlfcn.h>
#include <stdio.h>

static int get_env(void *self, void **env, int version)
{
    (void)self, (void)version;
    *env = NULL;
    return 0;
}

/* A JavaVM points to its functions, of which GetEnv is the seventh. */
static int (*const functions[7])(void *, void **, int) = {[6] = get_env};
static const void *vm = functions;

int main(int argc, char **argv)
{
    void *library = argc == 3 ? dlopen(argv[1], RTLD_NOW) : NULL;
    int (*attach)(void *, char *, void *) = NULL;
    if (library)
        *(void **)&attach = dlsym(library, "Agent_OnAttach");
    if (!attach) {
        fprintf(stderr, "%s\n", dlerror());
        return 1;
    }
    printf("%d\n", attach((void *)&vm, argv[2], NULL));
    return 0;
}
