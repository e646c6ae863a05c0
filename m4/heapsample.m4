# HS_MISSING(NAME, DEBIAN_PACKAGE): stops, and says what to install.
AC_DEFUN([HS_MISSING], [AC_MSG_ERROR([$1 is missing; install the Debian package $2, or run scripts/setup])])

# HS_LIBRARY(PREFIX, MODULE, NAME, DEBIAN_PACKAGE): sets PREFIX_CFLAGS and PREFIX_LIBS through pkg-config.
# The agent needs no library.
AC_DEFUN([HS_LIBRARY], [AS_IF([test "$enable_agent_only" != yes],
                              [PKG_CHECK_MODULES([$1], [$2], [], [HS_MISSING([$3], [$4])])])])

# HS_FIND_JDK: sets JDK and JDK_CPPFLAGS from --with-jdk, else JAVA_HOME, else the javac on PATH.
AC_DEFUN([HS_FIND_JDK], [
    AC_ARG_WITH([jdk], [AS_HELP_STRING([--with-jdk=DIR], [a JDK, 11 or later (default: JAVA_HOME, else javac on PATH)])])
    AC_ARG_VAR([JAVA_HOME], [the JDK whose headers the agent is built with])
    AC_MSG_CHECKING([for a JDK])
    AS_IF([test -n "$with_jdk" && test "$with_jdk" != yes], [JDK=$with_jdk hs_source=--with-jdk],
          [test -n "$JAVA_HOME"], [JDK=$JAVA_HOME hs_source=JAVA_HOME],
          [hs_javac=$(command -v javac)],
          [JDK=$(dirname "$(dirname "$(readlink -f "$hs_javac")")") hs_source="javac on PATH"],
          [HS_MISSING([a JDK (no --with-jdk, no JAVA_HOME, no javac on PATH)], [default-jdk-headless])])
    AC_MSG_RESULT([$JDK])
    AS_IF([! grep -qs SetHeapSamplingInterval "$JDK/include/jvmti.h"],
          [AC_MSG_ERROR([$JDK (from $hs_source) is not a JDK of version 11 or later; install the Debian package default-jdk-headless, or pass --with-jdk=DIR])])
    AC_SUBST([JDK])
    AC_SUBST([JDK_CPPFLAGS], ["-isystem $JDK/include -isystem $JDK/include/linux"])
])
