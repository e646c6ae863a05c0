/* The parts of a class's or a member's name that a compiler or a framework makes up, and that differ between builds. */
#ifndef PROFILE_UTIL_GENERATED_NAME_H
#define PROFILE_UTIL_GENERATED_NAME_H

enum generated_parts {
    GENERATED_RANDOM, /* those that differ from run to run, and say nothing: $Proxy12, $ByteBuddy$x7Kq2mPa */
    GENERATED_ALL,    /* also the numbers that count up through a source file: Shop$1, lambda$total$1, fn__146 */
};

/* A new string with a star for each such part. The name may be qualified, or be a method's signature. */
char *generated_name_pattern(const char *name, enum generated_parts parts);

#endif
