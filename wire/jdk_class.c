#include "wire/jdk_class.h"

#include <string.h>

bool wire_is_jdk_class(const char *name)
{
    static const char *const packages[] = {"java.",
                                           "javax.",
                                           "jdk.",
                                           "sun.",
                                           "com.sun.",
                                           "kotlin.",
                                           "kotlinx.",
                                           "scala.",
                                           "groovy.",
                                           "org.codehaus.groovy.",
                                           "org.apache.groovy.",
                                           "clojure."};
    for (size_t i = 0; i < sizeof packages / sizeof packages[0]; i++) {
        if (strncmp(name, packages[i], strlen(packages[i])) == 0)
            return true;
    }
    return false;
}
