// SPDX-License-Identifier: MIT
#include "native/kernel.h"

#include "base/text.h"
#include "native/demangle.h"

static bool is_tracing(const char *name)
{
	return text__starts_with(name, "__traceiter_") || text__starts_with(name, "__bpf_trace_") ||
	       text__starts_with(name, "bpf_trace_run") || text__starts_with(name, "bpf_prog_");
}

/* 0 for the code that runs BPF programs. */
static function_ref name_address(struct kernel_names *names, u64 address, struct catalog *catalog)
{
	scoped(strbuf__free) struct strbuf name = {};

	if (!names->loaded) {
		cleanup(fclose) FILE *kallsyms = fopen("/proc/kallsyms", "re");

		names->loaded = true;
		if (kallsyms)
			symbols__add_kernel(&names->symbols, kallsyms);
	}
	demangle__put(&name, symbols__find(&names->symbols, address) ?: "<kernel>");
	if (is_tracing(strbuf__str(&name)))
		return 0;
	return catalog__add_function(catalog, &(struct function){ .name = name.data,
								  .file = "[kernel]",
								  .kind = FRAME_KERNEL,
								  .origin = ORIGIN_LIBRARY });
}

void kernel_names__append(struct kernel_names *names, const u64 *addresses, size_t count,
			  struct catalog *catalog, frame_vec *frames)
{
	for (size_t i = count; i--;) {
		u64 address = addresses[i] - (i > 0);
		struct hashmap_entry *known = hashmap__slot(&names->functions, address);

		if (!known->value)
			known->value = name_address(names, address, catalog);
		if (!known->value)
			return;
		vec__push(frames, (struct frame){ .function = known->value });
		/* Where the kernel hides its symbols, one frame says as much as all. */
		if (!names->symbols.all.len)
			return;
	}
}

void kernel_names__free(struct kernel_names *names)
{
	symbols__free(&names->symbols);
	hashmap__drop(&names->functions);
}
