# The tests on real applications. `make test` runs those that are not marked `long`.

.PHONY: test-apps

test-apps: ## run the tests on Django, FastAPI, Celery, pandas and pytest (or those in T=...)
	+$(Q)$(SUBMAKE) test T='$(patsubst tests,tests/apps,$(T)) -m ""' JOBS=$(JOBS)
