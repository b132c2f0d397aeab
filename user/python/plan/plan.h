/* SPDX-License-Identifier: MIT */
/*
 * The probe plan of an interpreter: its version, its struct layout, and where to put probes to see
 * every call. It is a pure function of one ELF file, an executable or a libpython.
 */
#pragma once

#include "arch/stubs.h"
#include "offsets.h"
#include "site.h"

struct elf_file;

enum probe_source {
	SOURCE_NONE, /* as a wish: whichever is best. In a plan: calls cannot be traced. */
	SOURCE_USDT,
	SOURCE_EVAL_LOOP,
	SOURCE_OPCODES,
	NR_SOURCES,
	SOURCE_UNWANTED, /* as a wish: only stacks will be read, so no site is looked for */
};

struct py_version {
	u8 major, minor, micro;
	bool free_threaded;
	bool debug;
	bool trace_refs; /* Py_TRACE_REFS: before 3.13, two more words open every object */
	char text[24];	 /* "3.11.2", "3.14.0t" */
};

static inline bool py_version__since(const struct py_version *version, u8 minor_of_3)
{
	return version->major >= 3 && version->minor >= minor_of_3;
}

struct probe_site {
	struct site_meaning meaning;
	u64 address;	   /* in the ELF file's address space */
	u64 offset;	   /* in the file */
	u64 semaphore;	   /* file offset of a USDT semaphore, or 0 */
	bool emulated;	   /* the kernel needs no second trap for this instruction */
	const char *label; /* a constant: "RESUME_CHECK", "function__entry" */
};

/* A site that is no part of the plan: one of -e, --builtins or --native. */
struct extra_site {
	u64 offset;
	u64 semaphore; /* a file offset too, or 0 */
	u8 role;       /* an enum event_role, or for builtins an enum foreign_role */
	bool emulated;
	struct site_operand operand;
};

typedef VEC(struct extra_site) extra_site_list;

struct code_range {
	u64 start, end;
};

/* How the interpreter takes the stubs of --patch. */
struct patch_plan {
	struct stub_spec spec; /* those that begin a frame come first */
	size_t nr_boot;	       /* for how many of those the padding has room */
	u64 table, padding;
	u64 gate_offset;	    /* in the file */
	struct operand instruction; /* where a handler has it as it begins, if that is known */
	char *obstacle;		    /* why it does not, or NULL */
};

struct plan {
	const struct isa *isa;
	struct py_version version;
	struct py_layout layout;
	struct py_offsets offsets;
	struct py_globals globals;
	bool has_jit; /* built with the experimental JIT, which a process may have switched on */

	enum probe_source source;
	VEC(struct probe_site) sites; /* no two at one address */
	VEC(struct code_range)
	loop; /* all the code of the interpreter's loop, with SOURCE_OPCODES */
	struct patch_plan patch;
	char *rejected[NR_SOURCES]; /* why each source that was tried was not taken, or NULL */
};

/* A quick look at the symbols: does the file hold a CPython interpreter, of whatever version? */
bool plan__is_interpreter(struct elf_file *elf);

/*
 * Fails with -ENOEXEC if the file holds no interpreter, and with -ENOTSUP for an unknown version.
 * A plan without a source is no failure: its stacks can still be read.
 */
int plan__make(struct elf_file *elf, enum probe_source wish, struct plan **result);
void plan__free(struct plan *plan);
DEFINE_CLEANUP(struct plan *, plan__free)

/* The function that frees the objects of the type with this symbol, or 0. */
u64 plan__deallocator(const struct plan *plan, struct elf_file *elf, const char *type_name);

/* Is the instruction at this address of the file one of the loop's? */
bool plan__in_loop(const struct plan *plan, u64 address);

/* "usdt", "eval-loop", "opcodes" */
const char *probe_source__name(enum probe_source source);
