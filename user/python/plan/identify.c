// SPDX-License-Identifier: MIT
/* Which CPython a file holds, and where its globals are. Only exported symbols are relied on. */
#include <ctype.h>

#include "base/error.h"
#include "python/plan/planner.h"

#define MAX_GETTER_INSNS 64
#define MAX_VERSION_SIZE 16

static bool defines(struct elf_file *elf, const char *name)
{
	return elf_file__symbol_address(elf, name);
}

/* From 3.11: PY_VERSION_HEX. */
static bool version_from_number(struct elf_file *elf, struct py_version *version)
{
	static const char *const levels[16] = { [0xa] = "a", [0xb] = "b", [0xc] = "rc" };
	u64 address = elf_file__symbol_address(elf, "Py_Version");
	struct reader bytes = elf_file__read(elf, address, sizeof(u32));
	u8 release = reader__u8(&bytes);
	int length;

	version->micro = reader__u8(&bytes);
	version->minor = reader__u8(&bytes);
	version->major = reader__u8(&bytes);
	if (!address || bytes.failed)
		return false;
	length = snprintf(version->text, sizeof(version->text), "%u.%u.%u", version->major,
			  version->minor, version->micro);
	if (levels[release >> 4])
		snprintf(version->text + length, sizeof(version->text) - length, "%s%u",
			 levels[release >> 4], release & 0xf);
	return true;
}

static bool parse_version(const char *text, struct py_version *version)
{
	u8 *numbers[] = { &version->major, &version->minor, &version->micro };
	const char *at = text;
	char *end;

	if (text[strspn(text, "0123456789.abrc+")])
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++, at = end + 1) {
		unsigned long number = strtoul(at, &end, 10);

		if (!isdigit(*at) || number > UINT8_MAX ||
		    (i + 1 < ARRAY_SIZE(numbers) && *end != '.'))
			return false;
		*numbers[i] = number;
	}
	snprintf(version->text, sizeof(version->text), "%s", text);
	return true;
}

/* Before 3.11 the version is only text: one of the strings that Py_GetVersion() formats. */
static bool version_from_text(struct elf_file *elf, struct py_version *version)
{
	struct insn insn = { .next = elf_file__symbol_address(elf, "Py_GetVersion") };

	for (int i = 0; i < MAX_GETTER_INSNS && elf_file__decode(elf, insn.next, &insn); i++) {
		struct reader bytes =
			elf_file__read(elf, insn__address_taken(&insn), MAX_VERSION_SIZE);

		if (parse_version(reader__string(&bytes), version))
			return true;
	}
	return false;
}

static int find_version(struct elf_file *elf, struct py_version *version)
{
	size_t length;

	if (!version_from_number(elf, version) && !version_from_text(elf, version))
		return fail(-ENOTSUP, "this CPython does not say which version it is");
	version->free_threaded = defines(elf, "_Py_DecRefShared");
	version->debug = defines(elf, "_Py_RefTotal") || defines(elf, "_Py_NegativeRefcount");
	version->trace_refs = defines(elf, "_Py_PrintReferences");
	length = strlen(version->text);
	snprintf(version->text + length, sizeof(version->text) - length, "%s%s",
		 version->free_threaded ? "t" : "", version->debug ? "d" : "");
	return 0;
}

/* The address of the variable that a function does nothing but return, or 0. */
static u64 variable_returned_by(struct elf_file *elf, const char *function)
{
	struct insn insn = { .next = elf_file__symbol_address(elf, function) };
	u64 value[INSN_NR_REGS] = {}, origin[INSN_NR_REGS] = {};

	for (int i = 0; i < MAX_GETTER_INSNS && elf_file__decode(elf, insn.next, &insn); i++) {
		const struct operand *source = &insn.source;
		u8 reg = insn.destination.reg;
		u64 from = 0;

		if (insn.flow != FLOW_NEXT)
			return insn.flow == FLOW_RETURN ? origin[elf_file__isa(elf)->result] : 0;
		if (insn.destination.kind != OPERAND_REGISTER || reg == INSN_NO_REG ||
		    !(insn.clobbers & 1U << reg))
			continue;
		if (insn.operation == OP_MOVE && source->kind == OPERAND_GLOBAL)
			from = source->value;
		else if (insn.operation == OP_MOVE && source->kind == OPERAND_FIELD &&
			 source->reg != INSN_NO_REG && value[source->reg])
			from = value[source->reg] + source->value;
		origin[reg] = from;
		value[reg] = from ? elf_file__pointer(elf, from) : insn__address_taken(&insn);
	}
	return 0;
}

/* Before 3.12 micro releases moved the members of _PyRuntime, so the code has the last word. */
static u64 runtime_member(struct planner *planner, const struct elf_symbol *runtime, u16 offset,
			  const char *getter)
{
	u64 address;

	if (offset == ABSENT)
		return 0;
	if (py_version__since(&planner->plan->version, 12))
		return runtime->address + offset;
	address = variable_returned_by(planner->elf, getter);
	return address - runtime->address < runtime->size ? address : runtime->address + offset;
}

static int find_globals(struct planner *planner, const struct elf_symbol *runtime)
{
	const struct py_offsets *offsets = &planner->plan->offsets;
	struct py_globals *globals = &planner->plan->globals;

	if (offsets->runtime_interp_head == ABSENT) {
		globals->interp_head =
			variable_returned_by(planner->elf, "PyInterpreterState_Head");
		globals->tstate_current =
			elf_file__symbol_address(planner->elf, "_PyThreadState_Current");
		globals->collecting = elf_file__symbol_address(planner->elf, "collecting");
		if (globals->interp_head && globals->tstate_current)
			return 0;
	} else if (runtime->address) {
		globals->interp_head = runtime_member(
			planner, runtime, offsets->runtime_interp_head, "PyInterpreterState_Head");
		globals->tstate_current =
			runtime_member(planner, runtime, offsets->runtime_tstate_current,
				       "_PyThreadState_UncheckedGet");
		if (offsets->runtime_collecting != ABSENT)
			globals->collecting = runtime->address + offsets->runtime_collecting;
		return 0;
	}
	return fail(-ENOTSUP, "this build of CPython %s does not show where its threads are listed",
		    planner->plan->version.text);
}

/* The address of the first variable that a function reads, or 0. */
static u64 variable_read_by(struct elf_file *elf, const char *function)
{
	struct insn insn = { .next = elf_file__symbol_address(elf, function) };

	for (int i = 0; i < MAX_GETTER_INSNS && elf_file__decode(elf, insn.next, &insn); i++) {
		if (insn.source.kind == OPERAND_GLOBAL)
			return insn.source.value;
		if (insn.destination.kind == OPERAND_GLOBAL)
			return insn.destination.value;
	}
	return 0;
}

/* Every other lock of the interpreter is on the heap, so the GIL's own place need not be known. */
static void find_gil(struct planner *planner, const struct elf_symbol *runtime)
{
	struct elf_range variables = {}, section;
	struct plan *plan = planner->plan;

	for (size_t cursor = 0;
	     elf_file__next_section(planner->elf, SECTION_ZEROES, &cursor, &section);)
		variables = (struct elf_range){ variables.start ?: section.start, section.end };
	if (plan->version.major == 2) {
		plan->globals.gil = variable_read_by(planner->elf, "PyEval_ThreadsInitialized");
	} else if (plan->layout.interp_gil == ABSENT) {
		plan->globals.gil = runtime->address ?: variables.start;
		plan->globals.gil_size = runtime->size ?: variables.end - variables.start;
	}
}

int planner__identify(struct planner *planner)
{
	struct elf_file *elf = planner->elf;
	struct plan *plan = planner->plan;
	struct elf_symbol runtime = {};
	struct reader start = {};
	int err;

	if (elf_file__symbol(elf, "_PyRuntime", &runtime))
		start = elf_file__read(elf, runtime.address, DEBUG_OFFSETS_SIZE);
	plan->has_jit = defines(elf, "_Py_Executors_InvalidateAll");
	err = find_version(elf, &plan->version)
		      ?: layouts__fill(plan, start.at, reader__left(&start));
	if (err)
		return err;
	find_gil(planner, &runtime);
	return find_globals(planner, &runtime);
}
