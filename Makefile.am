# Each folder of lib lists its own sources, tools, manual pages and unit tests.

AM_CPPFLAGS = -include config.h -I$(srcdir)/lib $(DEPS_CFLAGS) \
	-DSYSCONFDIR='"$(sysconfdir)"' -DPKGLIBDIR='"$(pkglibdir)"' -DPKGDATADIR='"$(pkgdatadir)"'
AM_CFLAGS = -std=c17 -pthread -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes \
	-Wmissing-prototypes -Wvla -Wno-missing-field-initializers -fstack-protector-strong \
	$(CHECK_CFLAGS)
# Pairing the two words of a struct str in a vector register stalls the next load of either.
AM_CFLAGS += -fno-tree-slp-vectorize
ARFLAGS = cr

# A tool loads only the shared libraries that it calls.
AM_LDFLAGS = -Wl,--as-needed
LDADD = libcli.a libsnuba.a $(DEPS_LIBS) -lm
TEST_LDADD = libsnuba.a $(CMOCKA_LIBS) $(DEPS_LIBS) -lm

noinst_LIBRARIES = libsnuba.a libcli.a
libsnuba_a_SOURCES =
nodist_libsnuba_a_SOURCES =
libcli_a_SOURCES = cmd/cli.c cmd/cli.h cmd/report.c
bin_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
dist_man_MANS =
BUILT_SOURCES =
CLEANFILES = $(EXTRA_PROGRAMS)
EXTRA_DIST = etc t .clang-format .clang-tidy

include lib/base/Makemodule.am
include lib/catalog/Makemodule.am
include lib/query/Makemodule.am
include lib/lang/Makemodule.am
include lib/plan/Makemodule.am
include lib/batch/Makemodule.am
include lib/ingest/Makemodule.am
include lib/stream/Makemodule.am
include lib/engine/Makemodule.am
include lib/clickhouse/Makemodule.am
include lib/state/Makemodule.am
include lib/run/Makemodule.am
include lib/render/Makemodule.am
include lib/migrate/Makemodule.am
include lib/replace/Makemodule.am
include lib/consume/Makemodule.am
include lib/subscribe/Makemodule.am
include lib/trim/Makemodule.am
include lib/doctor/Makemodule.am
include lib/api/Makemodule.am
include etc/deploy/Makemodule.am

# "make check T='t/t0*.sh'" runs some of the tests.
T = $(filter t/unit/%,$(check_PROGRAMS)) $(sort $(wildcard $(srcdir)/t/t[0-9]*.sh))
PROVE_FLAGS = --jobs 3 --timer

check-local: $(check_PROGRAMS)
	SNUBA_BUILD='$(abs_builddir)' CMOCKA_MESSAGE_OUTPUT=TAP prove --exec '' $(PROVE_FLAGS) $(T)

clean-local:
	rm -rf t/trash

dist-hook:
	cd $(distdir) && find etc t \( -name __pycache__ -o -name .deps -o -name .dirstamp \
		-o -name '*.o' -o -name trash \) -prune -exec rm -rf {} +
