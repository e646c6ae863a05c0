/* Stands in for a JVM under musl: opens the agent with dlopen, and has it read the options in the second argument. */
#include <dlfcn.h>
#include <stdio.h>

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
    printf("%d\n", attach(NULL, argv[2], NULL));
    return 0;
}
