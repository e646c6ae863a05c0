ACLOCAL_AMFLAGS = -I m4

SUBDIRS = wire hprofw profile agent daemon tools
if TESTS_ENABLED
SUBDIRS += tests
endif

EXTRA_DIST = LICENSE docs

.PHONY: bench
bench: all
	$(MAKE) $(AM_MAKEFLAGS) -C tests/bench bench
