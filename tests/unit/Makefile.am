# Each test_NAME.c is a program of its own. It defines unit_tests(), which main.c runs.
check_PROGRAMS =
check_PROGRAMS += test_agent_text
check_PROGRAMS += test_conf
check_PROGRAMS += test_archive
check_PROGRAMS += test_estimator
check_PROGRAMS += test_history
check_PROGRAMS += test_leaks
check_PROGRAMS += test_ledger
check_PROGRAMS += test_metrics
check_PROGRAMS += test_thinning
check_PROGRAMS += test_hprofw
check_PROGRAMS += test_snapshot
check_PROGRAMS += test_profile
check_PROGRAMS += test_registry
check_PROGRAMS += test_store
check_PROGRAMS += test_wire
check_PROGRAMS += test_group
check_PROGRAMS += test_diff
check_PROGRAMS += test_merge
check_PROGRAMS += test_peak
check_PROGRAMS += test_pprof
check_PROGRAMS += test_flat
check_PROGRAMS += test_outfile
check_PROGRAMS += test_table
TESTS = $(check_PROGRAMS)

check_LTLIBRARIES = libunit.la
libunit_la_SOURCES = main.c unit.c unit.h random_profile.c random_profile.h simulated_jvm.c simulated_jvm.h

AM_CFLAGS += $(CHECK_CFLAGS) $(JANSSON_CFLAGS)
LDADD = libunit.la
LDADD += $(top_builddir)/tools/liblayout.la
LDADD += $(top_builddir)/agent/libagent.la
LDADD += $(top_builddir)/daemon/libdaemon.la
LDADD += $(top_builddir)/profile/libprofile.la
LDADD += $(top_builddir)/wire/libwire.la
LDADD += $(CHECK_LIBS) -lm
