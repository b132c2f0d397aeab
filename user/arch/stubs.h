/* SPDX-License-Identifier: MIT */
/* Makes the stubs of --patch for one process. include/stub_area.h has the area that they work in.
 */
#pragma once

#include "arch/insn.h"
#include "base/strbuf.h"

/* Within the first stubs: a word for the tracer to note the area in, and a byte that lets them map
 * it. */
#define BOOT_AREA    0
#define BOOT_MAY_MAP 16

/* The area begins with this word, which changes whenever its layout does. */
#define AREA_MAGIC UINT64_C(0x3174666270797000)

struct stub {
	u64 handler; /* that it goes on to */
	u8 opcode, role;
};

struct stub_spec {
	VEC(struct stub) stubs;
	u64 gate;
	struct operand frame; /* at the start of any handler: in a register, or in a field */

	/* Offsets. A frame's owner is a byte, which from `first_shim` up marks a shim. */
	u32 frame_code, frame_previous, frame_instruction, frame_owner, first_shim;
	u32 code_version, code_flags;
};

/* Each appends code for the first `count` stubs; `bias` is added to the spec's addresses. */
void stubs__make_boot(const struct stub_spec *spec, size_t count, u64 bias, struct strbuf *code);
void stubs__make_main(const struct stub_spec *spec, size_t count, u64 bias, u64 area,
		      struct strbuf *code);

/* Where within that code the stub begins; for `count`, where the code ends. */
size_t stubs__boot_offset(size_t index);
size_t stubs__main_offset(size_t index);
size_t stubs__max_count(void);

/* Whether a stub that comes to this instruction goes straight back. `onward` and `taken` may be
 * NULL. */
bool stubs__can_pass(struct reader code, const struct insn *onward, const struct insn *taken);

bool stubs__is_breakpoint(u8 first_byte);

/* The counter that the stubs read, and the kernel's name for it as a clock source. */
u64 stubs__cycles(void);
extern const char stubs__clock_source[];
