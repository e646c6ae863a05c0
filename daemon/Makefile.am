AM_CFLAGS += $(LIBEVENT_CFLAGS) $(JANSSON_CFLAGS)

noinst_LTLIBRARIES = libdaemon.la
libdaemon_la_SOURCES = \
	conf.c conf.h \
	control.c control.h \
	exporter.c exporter.h \
	feed.c feed.h \
	garbage.c garbage.h \
	idmap.c idmap.h \
	log.c log.h \
	prune.c prune.h \
	registry.c registry.h \
	reply.c reply.h \
	server.c server.h \
	session.c session.h \
	sockets.c sockets.h \
	store.c store.h
libdaemon_la_LIBADD = $(top_builddir)/profile/libprofile.la $(LIBEVENT_LIBS) $(JANSSON_LIBS) -lm

bin_PROGRAMS = heapsampled
heapsampled_SOURCES = main.c
heapsampled_LDADD = libdaemon.la
