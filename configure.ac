AC_PREREQ([2.69])
AC_INIT([heapsample], [0.1.0])
AC_CONFIG_SRCDIR([agent/Makefile.am])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_ARG_ENABLE([agent-only], [AS_HELP_STRING([--enable-agent-only], [build only the agent, as for musl])])
AS_IF([test "$enable_agent_only" = yes], [enable_tests=no])
AM_CONDITIONAL([AGENT_ONLY], [test "$enable_agent_only" = yes])

AC_PROG_CC
AM_PROG_AR
LT_INIT([disable-static])
m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([pkg-config is missing; install the Debian package pkg-config])])
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG" && test "$enable_agent_only" != yes], [HS_MISSING([pkg-config], [pkg-config])])
AC_CHECK_PROG([SCDOC], [scdoc], [scdoc])
AS_IF([test -z "$SCDOC"], [AC_MSG_WARN([no manual pages will be built; for them, install the Debian package scdoc])])
AM_CONDITIONAL([SCDOC_FOUND], [test -n "$SCDOC"])

AC_ARG_ENABLE([tests], [AS_HELP_STRING([--disable-tests], [build without Check and the tests])])
AC_ARG_ENABLE([scenarios], [AS_HELP_STRING([--disable-scenarios], [let 'make check' run only the unit tests])])
AM_CONDITIONAL([SCENARIOS_ENABLED], [test "$enable_scenarios" != no])
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers], [build with AddressSanitizer and UBSan])])
AC_ARG_WITH([systemdsystemunitdir],
            [AS_HELP_STRING([--with-systemdsystemunitdir=DIR], [where the units go (default: PREFIX/lib/systemd/system)])])
AS_CASE([$with_systemdsystemunitdir], [""|yes], [with_systemdsystemunitdir='${prefix}/lib/systemd/system'])
AC_SUBST([systemdsystemunitdir], [$with_systemdsystemunitdir])
AM_CONDITIONAL([UNITS_ENABLED], [test "$with_systemdsystemunitdir" != no])

HS_FIND_JDK
AC_CHECK_HEADER([uthash.h], [], [HS_MISSING([uthash], [uthash-dev])])
AC_SEARCH_LIBS([dlsym], [dl])
AC_CHECK_HEADER([xxhash.h], [], [HS_MISSING([xxHash], [libxxhash-dev])])
HS_LIBRARY([ZLIB], [zlib], [zlib], [zlib1g-dev])
HS_LIBRARY([LIBEVENT], [libevent >= 2.1], [libevent], [libevent-dev])
HS_LIBRARY([JANSSON], [jansson >= 2.11], [Jansson], [libjansson-dev])
HS_LIBRARY([PROTOBUF_C], [libprotobuf-c >= 1.3], [protobuf-c], [libprotobuf-c-dev])
AS_IF([test "$enable_agent_only" != yes],
      [AC_CHECK_LIB([unistring], [u8_mbtoucr], [AC_SUBST([UNISTRING_LIBS], [-lunistring])],
                    [HS_MISSING([libunistring], [libunistring-dev])])])
AC_CHECK_PROG([PROTOC_C], [protoc-c], [protoc-c])
AS_IF([test -z "$PROTOC_C" && test "$enable_agent_only" != yes], [HS_MISSING([protoc-c], [protobuf-c-compiler])])
AC_CHECK_PROG([ESBUILD], [esbuild], [esbuild])
AS_IF([test -z "$ESBUILD" && test "$enable_agent_only" != yes], [HS_MISSING([esbuild], [esbuild])])
HS_LIBRARY([INIH], [inih], [inih], [libinih-dev])
AS_IF([test "$enable_agent_only" != yes],
      [AC_CHECK_LIB([inih], [ini_allow_multiline], [:], [HS_MISSING([an inih with run-time options], [libinih-dev])])])
HS_LIBRARY([SYSTEMD], [libsystemd], [libsystemd], [libsystemd-dev])
HS_LIBRARY([CURL], [libcurl >= 7.62], [libcurl], [libcurl4-openssl-dev])
AS_IF([test "$enable_tests" != no], [HS_LIBRARY([CHECK], [check >= 0.13], [Check], [check])])
AM_CONDITIONAL([TESTS_ENABLED], [test "$enable_tests" != no])

AM_CPPFLAGS='-D_GNU_SOURCE -DXXH_INLINE_ALL -I$(top_srcdir)'
AM_CFLAGS="-std=c11 -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla"
AS_IF([test "$enable_werror" = yes], [AM_CFLAGS="$AM_CFLAGS -Werror"])
AS_IF([test "$enable_sanitizers" = yes],
      [AM_CFLAGS="$AM_CFLAGS -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all"])
AM_CONDITIONAL([SANITIZERS_ENABLED], [test "$enable_sanitizers" = yes])
AC_SUBST([AM_CPPFLAGS])
AC_SUBST([AM_CFLAGS])

AC_CONFIG_FILES([
    Makefile
    wire/Makefile
    hprofw/Makefile
    profile/Makefile
    agent/Makefile
    daemon/Makefile
    tools/Makefile
    tests/Makefile
    tests/bench/Makefile
    tests/unit/Makefile
])
AC_OUTPUT
