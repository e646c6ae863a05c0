noinst_LTLIBRARIES = libwire.la
libwire_la_SOURCES = \
	agent_options.c agent_options.h \
	buffer.c buffer.h \
	decode.c decode.h \
	encode.c encode.h \
	pool_name.c pool_name.h \
	pool_words.c pool_words.h \
	quantity.c quantity.h \
	records.h \
	settings.c settings.h
# Linked into the agent, which exports nothing but its entry points.
libwire_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden
