#include "profile/census/link_words.h"

#include "profile/model/symtab.h"
#include "profile/util/memory.h"
#include "wire/census.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct name {
    char text[SYMTAB_TEXT_MAX + 1];
};

/* Drops the packages from names with bars between them. `parts` is 1 for a class, and 2 for a field or a method. */
static struct name name_of(const char *names, int parts, enum holders_style style)
{
    struct name name = {""};
    for (char *out = name.text; *names;) {
        const char *end = strchrnul(names, '|'), *start = end;
        for (int dots = 0; start > names; start--) {
            /* A hidden class ends in a dot and its address. */
            if (start[-1] == '.' && !isdigit((unsigned char)*start) && ++dots == parts && style == HOLDERS_BRIEF)
                break;
        }
        names = end + (*end == '|');
        out = mempcpy(out, start, (size_t)(names - start));
    }
    return name;
}

/* `words` and a name, or `alone` if there is no name. */
static char *phrase(const char *words, struct name name, const char *alone)
{
    return *name.text ? memory_format("%s%s", words, name.text) : memory_format("%s", alone);
}

static char *link_text(uint32_t kind, const char *text, enum holders_style style, bool is_root)
{
    enum holders_style names = is_root ? HOLDERS_FULL : style;
    switch (kind) {
    case WIRE_LINK_UNKNOWN:
        return memory_format("(unknown)");
    case WIRE_LINK_STATIC:
        return phrase(style == HOLDERS_BRIEF ? "static " : "", name_of(text, 2, names), "static field");
    case WIRE_LINK_THREAD:
        return memory_format("thread %s", text);
    case WIRE_LINK_THREAD_LOCAL:
        return phrase("ThreadLocal ", name_of(text, 2, names), "ThreadLocal");
    case WIRE_LINK_JNI_GLOBAL:
        return memory_format("JNI global");
    case WIRE_LINK_JVM:
        return phrase("class ", name_of(text, 1, names), "the JVM");
    case WIRE_LINK_LOCAL:
        return phrase("local variable of ", name_of(text, 2, names), "local variable");
    case WIRE_LINK_FIELD:
        return phrase("", name_of(text, 2, names), "(field)");
    case WIRE_LINK_SOFT:
        return memory_format("%s (soft)", name_of(text, 2, names).text);
    case WIRE_LINK_ELEMENT:
        return memory_format("[]");
    case WIRE_LINK_LOADER:
        return phrase("class loader ", name_of(text, 1, names), "class loader");
    case WIRE_LINK_CLASS:
        return phrase("class ", name_of(text, 1, names), "class");
    case WIRE_LINK_FINALIZER:
        return memory_format("finalizer queue");
    case WIRE_LINK_CLASS_VALUE:
        return phrase("ClassValue ", name_of(text, 2, names), "ClassValue");
    case WIRE_LINK_CALL_SITE:
        return phrase("call site in ", name_of(text, 1, names), "call site in the JDK");
    case WIRE_LINK_CLOJURE_VAR:
        return memory_format("Clojure var %s", text);
    case WIRE_LINK_VIRTUAL_THREAD:
        return memory_format("parked virtual thread");
    default:
        return memory_format("%s", text);
    }
}

void link_words_add(struct string_list *path, struct link link, enum holders_style style)
{
    char *words = link_text(link.kind, link.text, style, path->count == 0);
    string_list_add(path, memory_format("%s%s%s", words, *link.thread ? " in thread " : "", link.thread));
    free(words);
    link_words_add_loop(path, link.loop, style);
}

void link_words_add_loop(struct string_list *path, const char *loop, enum holders_style style)
{
    if (*loop)
        string_list_add(path, memory_format("(%s)*", name_of(loop, 2, style).text));
}

char *link_words_bare(const char *name, int parts)
{
    return memory_format("%s", name_of(name, parts, HOLDERS_BRIEF).text);
}

const char *link_words_root(uint32_t kind)
{
    static const char *const names[WIRE_LINK_KINDS] = {
        [WIRE_LINK_UNKNOWN] = "unknown",
        [WIRE_LINK_STATIC] = "static",
        [WIRE_LINK_THREAD] = "thread",
        [WIRE_LINK_THREAD_LOCAL] = "thread_local",
        [WIRE_LINK_JNI_GLOBAL] = "jni_global",
        [WIRE_LINK_JVM] = "jvm",
        [WIRE_LINK_LOCAL] = "local",
        [WIRE_LINK_LOADER] = "class_loader",
        [WIRE_LINK_FINALIZER] = "finalizer",
        [WIRE_LINK_CLASS_VALUE] = "class_value",
        [WIRE_LINK_CALL_SITE] = "call_site",
        [WIRE_LINK_CLOJURE_VAR] = "clojure_var",
        [WIRE_LINK_VIRTUAL_THREAD] = "virtual_thread",
    };
    return kind < WIRE_LINK_KINDS && names[kind] ? names[kind] : "other";
}
