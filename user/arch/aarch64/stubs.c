// SPDX-License-Identifier: MIT
/* There are no stubs for arm64. ARCH_HAS_STUBS keeps every caller away; this is for the linker. */
#include "arch/stubs.h"

#include <stdlib.h>

const char stubs__clock_source[] = "";

void stubs__make_boot(const struct stub_spec *spec, size_t count, u64 bias, struct strbuf *code)
{
	abort();
}

void stubs__make_main(const struct stub_spec *spec, size_t count, u64 bias, u64 area,
		      struct strbuf *code)
{
	abort();
}

size_t stubs__boot_offset(size_t index)
{
	abort();
}

size_t stubs__main_offset(size_t index)
{
	abort();
}

size_t stubs__max_count(void)
{
	abort();
}

bool stubs__can_pass(struct reader code, const struct insn *onward, const struct insn *taken)
{
	abort();
}

bool stubs__is_breakpoint(u8 first_byte)
{
	abort();
}

u64 stubs__cycles(void)
{
	abort();
}
