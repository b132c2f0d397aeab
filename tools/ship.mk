# Installing and packaging; docs/install.md is the manual.

prefix     ?= /usr/local
bindir     ?= $(prefix)/bin
datadir    ?= $(prefix)/share
mandir     ?= $(datadir)/man
bashdir    ?= $(datadir)/bash-completion/completions
zshdir     ?= $(datadir)/zsh/site-functions
INSTALL    ?= install

MAN_PAGES   := $(patsubst docs/man/%.1.scd,$(BUILD)/man/%.1,$(wildcard docs/man/*.1.scd))
COMPLETIONS := $(BUILD)/completion/bash $(BUILD)/completion/zsh
DEB         := $(BUILD)/pybpftrace_$(VERSION)_$(DEB_ARCH).deb
STATIC      := $(BUILD)/pybpftrace-static

# The program tells its options itself, so a cross-build needs one that runs here.
NATIVE ?= $(PROGRAM)

FILL_OPTIONS = awk -v program=$(NATIVE) -f tools/options.awk

.PHONY: docs man install uninstall deb static test-install

man: $(MAN_PAGES) ## build the man pages

$(BUILD)/man/%: docs/man/%.scd tools/options.awk $(NATIVE)
	$(call say,SCDOC)
	$(Q)$(FILL_OPTIONS) $< > $@.scd && scdoc < $@.scd > $@

docs: $(PROGRAM) ## rewrite the option tables in docs/commands.md from those in user/cmd
	$(Q)$(FILL_OPTIONS) docs/commands.md > $(BUILD)/commands.md
	$(Q)mv $(BUILD)/commands.md docs/commands.md

$(COMPLETIONS): $(NATIVE)
	$(call say,GEN)
	$(Q)$(NATIVE) completion $(@F) > $@

install: $(PROGRAM) $(MAN_PAGES) $(COMPLETIONS) ## install under prefix (/usr/local) and DESTDIR
	$(INSTALL) -D -m 755 $(PROGRAM) '$(DESTDIR)$(bindir)/pybpftrace'
	$(INSTALL) -D -m 644 -t '$(DESTDIR)$(mandir)/man1' $(MAN_PAGES)
	$(INSTALL) -D -m 644 $(BUILD)/completion/bash '$(DESTDIR)$(bashdir)/pybpftrace'
	$(INSTALL) -D -m 644 $(BUILD)/completion/zsh '$(DESTDIR)$(zshdir)/_pybpftrace'

uninstall: ## remove what install put there
	rm -f '$(DESTDIR)$(bindir)/pybpftrace' '$(DESTDIR)$(bashdir)/pybpftrace' \
	      '$(DESTDIR)$(zshdir)/_pybpftrace' \
	      $(foreach page,$(notdir $(MAN_PAGES)),'$(DESTDIR)$(mandir)/man1/$(page)')

# A build of its own, since a package is compiled with Debian's hardening flags.
deb_flags = $(1)='$(shell DEB_HOST_ARCH=$(DEB_ARCH) DEB_BUILD_MAINT_OPTIONS=hardening=+all dpkg-buildflags --get $(1))'

deb: ## build a Debian package in build/
	$(Q)rm -rf $(BUILD)/deb/root
	$(Q)$(MAKE) --no-print-directory install BUILD=$(BUILD)/deb DESTDIR=$(BUILD)/deb/root \
		prefix=/usr zshdir=/usr/share/zsh/vendor-completions \
		$(foreach flags,CFLAGS CPPFLAGS LDFLAGS,$(call deb_flags,$(flags)))
	$(Q)DEB_HOST_ARCH=$(DEB_ARCH) SYSROOT=$(SYSROOT) tools/ship/pack-deb $(BUILD)/deb/root $(VERSION) $(DEB)

static: $(STATIC) ## build build/pybpftrace-static, which needs no library

# glibc warns of each NSS function in a static link; tools/ship/static.c makes them safe.
$(STATIC): $(BUILD)/user/cmd/main.o $(BUILD)/tools/ship/static.o $(ARCHIVE)
	$(call say,LINK)
	$(Q)$(CC) $(ALL_CFLAGS) $(LDFLAGS) -static -s -Wl,--gc-sections,--wrap=dlopen -o $@ $^ \
		$(filter -l%,$(shell $(PKG_CONFIG) --static --libs $(LIBRARIES)) $(LDLIBS))

test-install: ## try each way of installing (or those in CHECKS=...), also in a fresh Debian 12
	$(Q)tools/install-packages build install deb static test-install
	$(Q)$(SUDO) env WITH_CACHE=$(WITH_CACHE) tools/ship/test-install $(CHECKS)
