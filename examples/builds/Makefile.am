lib_LTLIBRARIES = libsearch.la
libsearch_la_SOURCES = search.c search.h

bin_PROGRAMS = main
main_LDADD = libsearch.la
