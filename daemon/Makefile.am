AM_CFLAGS += $(LIBEVENT_CFLAGS) $(JANSSON_CFLAGS)
AM_CFLAGS += $(INIH_CFLAGS) $(SYSTEMD_CFLAGS)
AM_CPPFLAGS += -DSYSCONFDIR='"$(sysconfdir)"'

noinst_LTLIBRARIES = libdaemon.la
libdaemon_la_SOURCES = \
	access.c access.h \
	address.c address.h \
	archive.c archive.h \
	call.c call.h \
	callers.c callers.h \
	callers_admit.c callers_admit.h \
	clocks.c clocks.h \
	commands.c commands.h \
	conf.c conf.h \
	conf_file.c conf_file.h \
	conf_keys.c conf_keys.h \
	control.c control.h \
	dialog.c dialog.h \
	exit_walk.c exit_walk.h \
	exporter.c exporter.h \
	feed.c feed.h \
	folder.c folder.h \
	garbage.c garbage.h \
	health.c health.h \
	idmap.c idmap.h \
	log.c log.h \
	metrics.c metrics.h \
	metrics_daemon.c metrics_daemon.h \
	metrics_events.c metrics_events.h \
	metrics_jvm.c metrics_jvm.h \
	metrics_text.c metrics_text.h \
	port.c port.h \
	profiles.c profiles.h \
	prune.c prune.h \
	recorder.c recorder.h \
	registry.c registry.h \
	reply.c reply.h \
	retention.c retention.h \
	routes.c routes.h \
	search.c search.h \
	server.c server.h \
	service.c service.h \
	session.c session.h \
	sessions.c sessions.h \
	shares.c shares.h \
	sockets.c sockets.h \
	statedir.c statedir.h \
	statefile.c statefile.h \
	store.c store.h \
	summit.c summit.h \
	target.c target.h \
	throttle.c throttle.h \
	token.c token.h \
	views.c views.h
libdaemon_la_LIBADD = $(top_builddir)/profile/libprofile.la $(LIBEVENT_LIBS) $(JANSSON_LIBS) -lm
libdaemon_la_LIBADD += $(INIH_LIBS) $(SYSTEMD_LIBS)

bin_PROGRAMS = heapsampled
heapsampled_SOURCES = main.c
heapsampled_LDADD = libdaemon.la

if UNITS_ENABLED
sysusersdir = $(prefix)/lib/sysusers.d
systemdsystemunit_DATA = heapsampled.service systemd/heapsampled.socket
sysusers_DATA = heapsample.conf
endif
dist_doc_DATA = heapsampled.conf
EXTRA_DIST = systemd/heapsample.sysusers systemd/heapsampled.service.in systemd/heapsampled.socket
CLEANFILES = heapsample.conf heapsampled.service

heapsampled.service: systemd/heapsampled.service.in Makefile
	$(AM_V_GEN)sed 's|@bindir[@]|$(bindir)|g' $(srcdir)/systemd/heapsampled.service.in >$@

heapsample.conf: systemd/heapsample.sysusers
	$(AM_V_GEN)cat $(srcdir)/systemd/heapsample.sysusers >$@

# Settings that an operator has edited are neither overwritten nor removed.
settings = $(DESTDIR)$(sysconfdir)/heapsample/heapsampled.conf

install-data-local:
	$(MKDIR_P) "$(DESTDIR)$(sysconfdir)/heapsample"
	test -e "$(settings)" || $(INSTALL_DATA) $(srcdir)/heapsampled.conf "$(settings)"

uninstall-local:
	if cmp -s $(srcdir)/heapsampled.conf "$(settings)"; then rm -f "$(settings)"; fi
