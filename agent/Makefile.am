AM_CFLAGS += -fvisibility=hidden -pthread

# The parts that need no JVM, so that unit tests can link them.
noinst_LTLIBRARIES = libagent.la
libagent_la_SOURCES = \
	bell.c bell.h \
	chance.c chance.h \
	clock.c clock.h \
	dictionary.c dictionary.h \
	holders/chains.c holders/chains.h \
	holders/graph.c holders/graph.h \
	ledger.c ledger.h ledger_private.h ledger_stream.c ledger_sweep.c \
	names.c names.h \
	options.c options.h \
	oversampling.c oversampling.h \
	process.c process.h \
	sender.c sender.h \
	thinning.c thinning.h \
	tracked.c tracked.h
libagent_la_LIBADD = $(top_builddir)/wire/libwire.la -lm

pkglib_LTLIBRARIES = libheapsample.la
libheapsample_la_SOURCES = \
	agent.c agent.h \
	canary.c canary.h \
	capture.c capture.h \
	holders/answer.c holders/answer.h \
	holders/catalog.c holders/catalog.h \
	holders/fields.c holders/fields.h \
	holders/holders.c holders/holders.h \
	holders/search.c holders/search.h \
	holders/steps.c holders/steps.h \
	holders/walk.c holders/walk.h \
	hotspot.c hotspot.h \
	jvm/attach_guard.c jvm/attach_guard.h \
	jvm/jvm_log.c jvm/jvm_log.h \
	jvm/redefinitions.c jvm/redefinitions.h \
	runtime.c runtime.h \
	sampler.c sampler.h \
	sentinels.c sentinels.h \
	sweeper.c sweeper.h sweeper_private.h sweeper_orders.c sweeper_watch.c \
	symbols.c symbols.h \
	whole_heap.c whole_heap.h
include $(srcdir)/gc/sources.am
libheapsample_la_CPPFLAGS = $(AM_CPPFLAGS) $(JDK_CPPFLAGS)
# JVMTI fixes the parameters of its callbacks.
libheapsample_la_CFLAGS = $(AM_CFLAGS) -Wno-unused-parameter
libheapsample_la_LIBADD = libagent.la
# nodelete: callbacks and the sender may still run after the JVM has unloaded the agent.
libheapsample_la_LDFLAGS = -module -avoid-version -shared -Wl,-z,nodelete -Wl,-z,now

# Nothing links against the agent, so libtool's description of it is of no use.
install-exec-hook:
	rm -f "$(DESTDIR)$(pkglibdir)/libheapsample.la"

uninstall-hook:
	rm -f "$(DESTDIR)$(pkglibdir)/libheapsample.so"
