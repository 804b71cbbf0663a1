AC_INIT([Snuba in C], [0.2.0], [], [snuba])
AC_CONFIG_SRCDIR([lib/base/arena.c])
AC_CONFIG_AUX_DIR([.aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects no-exeext tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_RANLIB
AM_PROG_AR

AC_DEFINE([_GNU_SOURCE], [1], [Use all of the C library.])
AC_DEFINE([SENTRY_RELEASE], ["26.8"], [The Sentry release whose tables and protocols we match.])

PKG_CHECK_MODULES([DEPS], [yaml-0.1 libcjson libcurl >= 7.87 rdkafka libmicrohttpd hiredis liblz4 dnl
	libzstd libxxhash libedit libcrypto libssl])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [CHECK_CFLAGS="-Werror"])
AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan])])
AS_IF([test "$enable_sanitizers" = yes],
	[CHECK_CFLAGS="$CHECK_CFLAGS -fsanitize=address,undefined -fno-sanitize-recover=all"])
AC_SUBST([CHECK_CFLAGS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
