noinst_LTLIBRARIES = libprofile.la
libprofile_la_SOURCES = \
	backlog.c backlog.h \
	copy.c copy.h \
	collapsed.c collapsed.h \
	coverage.c coverage.h \
	diff.c diff.h \
	diff_places.c diff_places.h \
	estimate.c estimate.h \
	evidence.c evidence.h \
	facts.c facts.h \
	group.c group.h \
	group_named.c group_named.h \
	growth.c growth.h \
	gzout.c gzout.h \
	heap_floor.c heap_floor.h \
	history.c history.h \
	holders.c holders.h \
	holders_draw.c holders_draw.h \
	holders_path.c holders_path.h \
	holders_sites.c holders_sites.h \
	intern.c intern.h \
	interval.c interval.h \
	judge.c judge.h \
	leaks.c leaks.h \
	memory.c memory.h \
	merge.c merge.h \
	merge_facts.c merge_facts.h \
	outfile.c outfile.h \
	outside.c outside.h \
	peak.c peak.h \
	pprof.c pprof.h \
	pprof_rows.c pprof_rows.h \
	pressure.c pressure.h \
	profile.c profile.h \
	site.c site.h \
	site_index.c site_index.h \
	snapshot.h snapshot_layout.h snapshot_read.c snapshot_write.c \
	snapshot_heap.c snapshot_heap.h \
	snapshot_history.c snapshot_history.h \
	snapshot_holders.c snapshot_holders.h \
	snapshot_in.c snapshot_in.h \
	snapshot_out.c snapshot_out.h \
	snapshot_peak.c snapshot_peak.h \
	snapshot_plan.c snapshot_plan.h \
	snapshot_platform.c snapshot_platform.h \
	snapshot_sites.c snapshot_sites.h \
	snapshot_statics.c snapshot_statics.h \
	snapshot_tables.c snapshot_tables.h \
	snapshot_threads.c snapshot_threads.h \
	summary.c summary.h \
	text.c text.h \
	threads.c threads.h \
	trend.c trend.h
libprofile_la_CFLAGS = $(AM_CFLAGS) $(JANSSON_CFLAGS) $(PROTOBUF_C_CFLAGS) $(ZLIB_CFLAGS)
libprofile_la_LIBADD = $(top_builddir)/hprofw/libhprofw.la $(top_builddir)/wire/libwire.la $(JANSSON_LIBS) -lm
libprofile_la_LIBADD += $(PROTOBUF_C_LIBS) $(ZLIB_LIBS)

EXTRA_DIST = pprof.proto
nodist_libprofile_la_SOURCES = pprof.pb-c.c pprof.pb-c.h
BUILT_SOURCES = $(nodist_libprofile_la_SOURCES)
CLEANFILES = $(BUILT_SOURCES)

# A pattern rule, so that one run makes both files.
%.pb-c.c %.pb-c.h: $(srcdir)/%.proto
	$(AM_V_GEN)$(PROTOC_C) --proto_path=$(srcdir) --c_out=. $<
