// SPDX-License-Identifier: MIT
/* The input is a first line, an instruction's offset and a line table, read in every format. */
#include "python/live/lines.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static const struct py_version versions[] = {
		{ .major = 2, .minor = 7 },
		{ .major = 3, .minor = 9 },
		{ .major = 3, .minor = 10 },
		{ .major = 3, .minor = 11 },
	};
	struct reader input = reader__of(data, size);
	u32 first_line = reader__u32(&input);
	s32 offset = (s32)reader__u32(&input);

	for (size_t i = 0; i < ARRAY_SIZE(versions); i++)
		if (lines__find(&versions[i], input, first_line, offset) > INT32_MAX)
			abort();
	return 0;
}
