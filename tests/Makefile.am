SUBDIRS = unit bench

EXTRA_DIST = fixtures fuzz jvm netty readers tally.py webapp workloads
CLEANFILES = scenarios.xml

# Debian's, which is the one that sees python3-pytest.
PYTEST = /usr/bin/python3 -B -m pytest
STAGE = $(abs_top_builddir)/stage

# The scenarios and the benchmarks use the product as it is installed.
.PHONY: stage scenarios
stage:
	rm -rf '$(STAGE)'
	$(MAKE) $(AM_MAKEFLAGS) -s -C $(top_builddir) install DESTDIR='$(STAGE)' >/dev/null

# `make -C tests scenarios PYTEST_FLAGS='-k garbage'` runs some; `-n 0` runs them one at a time.
scenarios: stage
	HEAPSAMPLE_PREFIX='$(STAGE)$(prefix)' $(PYTEST) -n auto --junitxml=scenarios.xml $(srcdir)/jvm $(PYTEST_FLAGS)

# A JVM can't load an agent that was built with AddressSanitizer.
if !SANITIZERS_ENABLED
if SCENARIOS_ENABLED
check-local: scenarios
endif
endif

clean-local:
	rm -rf '$(STAGE)'
