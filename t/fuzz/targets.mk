# The fuzz targets, for t/fuzz/run, which reads this after a Makefile that is configured for clang.
fuzz_headers = $(wildcard $(srcdir)/t/fuzz/*.h $(srcdir)/t/unit/*.h $(srcdir)/lib/*/*.h)

# The targets share a global arena and error, whose names the library gives its arguments.
%.fuzz.o: $(srcdir)/t/fuzz/%.c $(fuzz_headers)
	$(COMPILE) -Wno-shadow -Werror -c -o $@ $<

%.fuzzer: %.fuzz.o fuzz.fuzz.o libsnuba.a
	$(LINK) -fsanitize=fuzzer $(filter %.o,$^) libsnuba.a $(DEPS_LIBS) -lm

.PRECIOUS: %.fuzz.o

snql.fuzzer sql.fuzzer mql.fuzzer records.fuzzer catalog.fuzzer: query_laws.fuzz.o
http.fuzzer: wire.fuzz.o
$(addsuffix .fuzzer,snql sql mql records catalog http json reply): graft.fuzz.o
