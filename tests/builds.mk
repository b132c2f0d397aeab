# Runs the tests of Debian's interpreter on builds that `make test` does not install.

FILES_ON_MUSL   := oracle values_oracle children musl events dump dump_waits sampling under_way
FILES_ON_3_15T  := oracle values_oracle children dump sampling
# musl does not record who holds a plain mutex, and these builds have no symbol for the collector.
# The tests that damage memory know only 3.11's offsets.
NOT_ON_MUSL     := mutex collection report_each_event_once damaged

.PHONY: test-musl test-3.15t

# $(1): an interpreter; $(2): the default files; $(3): words in the names of tests to leave out
define test_on
$(Q)$(HARNESS) harness.install $(1)
$(Q)$(SUDO) env PYTHONPATH=tests CI=true $(filter-out CI=%,$(PYTEST)) -W ignore::pytest.PytestAssertRewriteWarning -p harness.swap --python $(1) \
	-m 'not long and not sid and not guest' -k '$(foreach word,$(3),not $(word) and) test' \
	$(if $(filter tests,$(T)),$(2:%=tests/e2e/test_%.py),$(T))
endef

test-musl: test-setup ## build CPython for musl, and run the main tests on it (or those in T=...)
	$(Q)tools/install-packages musl
	+$(Q)$(SUBMAKE) all
	$(call test_on,musl-3.11,$(FILES_ON_MUSL),$(NOT_ON_MUSL))
	$(call test_on,musl-3.13,$(FILES_ON_MUSL),$(NOT_ON_MUSL))

test-3.15t: test-setup ## the same on conda-forge's free-threaded 3.15
	+$(Q)$(SUBMAKE) all
	$(call test_on,3.15t,$(FILES_ON_3_15T),patch damaged)
