ACLOCAL_AMFLAGS = -I m4

if AGENT_ONLY
SUBDIRS = wire agent
else
SUBDIRS = wire hprofw profile agent daemon tools
endif
if TESTS_ENABLED
SUBDIRS += tests
endif

EXTRA_DIST = .ci .clang-format .clang-tidy .flake8 .gitignore LICENSE deploy docs examples scripts
EXTRA_DIST += debian/.gitignore debian/changelog debian/control debian/copyright
EXTRA_DIST += debian/postinst debian/postrm debian/rules debian/source
AM_DISTCHECK_CONFIGURE_FLAGS = --disable-scenarios --with-jdk='$(JDK)'

dist-hook:
	find '$(distdir)' \( -name __pycache__ -o -name .pytest_cache -o -name '*~' \) -prune -exec rm -rf {} +

if !AGENT_ONLY
manualdir = $(docdir)/docs
examplesdir = $(docdir)/examples
completiondir = $(datadir)/bash-completion/completions
dist_doc_DATA = CHANGELOG.md README.md
examples_DATA = examples/Shop.java examples/listen.conf
alloydir = $(examplesdir)/alloy
alloy_DATA = examples/alloy/config.alloy
prometheusdir = $(examplesdir)/prometheus
prometheus_DATA = examples/prometheus/prometheus.yml
prometheus_DATA += examples/prometheus/heapsample.rules.yml examples/prometheus/heapsample.rules.test.yml

if SCDOC_FOUND
man_MANS = heapsamplectl.1 heapsampled.8 heapsampled.conf.5
CLEANFILES = $(man_MANS)
$(man_MANS): %: $(srcdir)/docs/man/%.scd Makefile
	$(AM_V_GEN)$(SCDOC) <$< >$@.tmp
	@sed -e 's|@manualdir[@]|$(manualdir)|g' -e 's|@sysconfdir[@]|$(sysconfdir)|g' $@.tmp >$@ && rm $@.tmp
endif

install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(manualdir)' '$(DESTDIR)$(completiondir)'
	$(INSTALL_DATA) $(srcdir)/docs/*.md $(srcdir)/docs/*.png '$(DESTDIR)$(manualdir)'
	$(INSTALL_DATA) $(srcdir)/scripts/completion.sh '$(DESTDIR)$(completiondir)/heapsamplectl'
	ln -sf heapsamplectl '$(DESTDIR)$(completiondir)/heapsampled'

uninstall-local:
	for file in $(srcdir)/docs/*.md $(srcdir)/docs/*.png; do rm -f '$(DESTDIR)$(manualdir)'/"$${file##*/}"; done
	rm -f '$(DESTDIR)$(completiondir)/heapsamplectl' '$(DESTDIR)$(completiondir)/heapsampled'

installcheck-local:
	JAVA_HOME='$(JDK)' $(srcdir)/scripts/check-install '$(DESTDIR)$(bindir)'
endif

.PHONY: bench soak
bench soak: all
	$(MAKE) $(AM_MAKEFLAGS) -C tests/bench $@
