# Builds for arm64 on another machine, against Debian's libraries as unpacked in the cache.

ARM64_ROOT = $(CACHE)/arm64/root
ARM64_MAKE = $(SUBMAKE) BUILD=$(BUILD)/arm64 NATIVE=$(PROGRAM) SYSROOT=$(ARM64_ROOT) \
	     CC='aarch64-linux-gnu-gcc --sysroot=$(ARM64_ROOT)' AR=aarch64-linux-gnu-ar \
	     PKG_CONFIG='env PKG_CONFIG_SYSROOT_DIR=$(ARM64_ROOT) \
	     PKG_CONFIG_LIBDIR=$(ARM64_ROOT)/usr/lib/aarch64-linux-gnu/pkgconfig pkg-config'

.PHONY: cross-setup arm64 deb-arm64 static-arm64

cross-setup:
	$(Q)tools/install-packages build cross
	$(Q)$(HARNESS) harness.arm64 root

arm64: cross-setup ## cross-build build/arm64/pybpftrace
	+$(Q)$(ARM64_MAKE) all

deb-arm64: cross-setup $(PROGRAM) ## cross-build the Debian package in build/arm64
	+$(Q)$(ARM64_MAKE) deb

static-arm64: cross-setup ## cross-build build/arm64/pybpftrace-static
	+$(Q)$(ARM64_MAKE) static
