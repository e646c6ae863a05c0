#include "profile/util/generated_name.h"

#include "profile/util/memory.h"

#include <stdbool.h>
#include <string.h>

#define DIGITS "0123456789"
#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define HEX DIGITS "abcdef"
#define ANY DIGITS LOWER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* A made-up part is a run of `letters` after `marker`. The first rule that fits counts. */
static const struct rule {
    const char *marker, *letters;
    enum {
        RANDOM,
        COUNTED,
        STABLE, /* it only looks like one of the others */
    } kind;
    bool opens_name; /* the marker can't be in the middle of a simple name */
} rules[] = {
    /* The JDK, at run time. The agent has already taken the number and the address off a $$Lambda. */
    {"$Proxy", DIGITS, RANDOM, true},
    {"jdk.proxy", DIGITS, RANDOM, true},
    {"GeneratedMethodAccessor", DIGITS, RANDOM, true},
    {"GeneratedConstructorAccessor", DIGITS, RANDOM, true},
    {"GeneratedSerializationConstructorAccessor", DIGITS, RANDOM, true},

    /* CGLIB, as in $$EnhancerBySpringCGLIB$$, and its like in Guice and Javassist. */
    {"CGLIB$$", HEX, RANDOM, false},
    {"ByGuice$$", HEX, RANDOM, false},
    {"_$$_jvst", HEX "_", RANDOM, false},
    {"_$$_javassist_", DIGITS, RANDOM, false},

    /* Byte Buddy, also under the names that Hibernate and Mockito give it. */
    {"$ByteBuddy$", ANY, RANDOM, false},
    {"$HibernateProxy$", ANY, RANDOM, false},
    {"$MockitoMock$", ANY, RANDOM, false},
    {"$auxiliary$", ANY, RANDOM, false},
    {"$original$", ANY, RANDOM, false},
    {"$accessor$", ANY, RANDOM, false},

    /* The fields of a lambda and of an inner class are numbered by their place in it. */
    {"arg$", DIGITS, STABLE, true},
    {"this$", DIGITS, STABLE, true},

    {"$", DIGITS, COUNTED, false},        /* Shop$1, lambda$total$1, access$000, total$lambda$0, $anonfun$total$1 */
    {"$lambda-", DIGITS, COUNTED, false}, /* Kotlin before 1.8 */
    {"_closure", DIGITS, COUNTED, false}, /* Groovy */
    {"_lambda", DIGITS, COUNTED, false},
    {"__", DIGITS, COUNTED, false}, /* Clojure: fn__146, reify__9 */
    {"$eval", DIGITS, COUNTED, false},
};

/* The rule whose marker starts at `at`, or NULL. */
static const struct rule *rule_at(const char *name, const char *at)
{
    for (const struct rule *rule = rules; rule < rules + sizeof rules / sizeof *rules; rule++) {
        if (*at != *rule->marker || strncmp(at, rule->marker, strlen(rule->marker)) != 0)
            continue;
        const char *part = at + strlen(rule->marker), *end = part + strspn(part, rule->letters);
        bool inside_a_word = *end && strchr(LOWER, *end); /* a capital may follow, as in the local class Shop$1Cart */
        if (end > part && !inside_a_word && (!rule->opens_name || at == name || strchr(".|", at[-1])))
            return rule;
    }
    return NULL;
}

char *generated_name_pattern(const char *name, enum generated_parts parts)
{
    char *pattern = memory_new(strlen(name) + 1, 1), *out = pattern;
    for (const char *at = name; *at;) {
        const struct rule *rule = rule_at(name, at);
        size_t marker = rule ? strlen(rule->marker) : 1, part = rule ? strspn(at + marker, rule->letters) : 0;
        bool hidden = rule && (rule->kind == RANDOM || (rule->kind == COUNTED && parts == GENERATED_ALL));
        out = mempcpy(out, at, hidden ? marker : marker + part);
        if (hidden)
            *out++ = '*';
        at += marker + part;
    }
    return pattern;
}
