// SPDX-License-Identifier: MIT
/* Parses the input as a condition. One that parses must be the opposite of its own negation. */
#include "base/alloc.h"
#include "model/condition.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	cleanup(free) char *text = xstrndup((const char *)data, size);
	cleanup(free) char *negated = xasprintf("not (%s)", text);
	scoped(condition__free) struct condition condition = {}, opposite = {};
	bool results[64];

	if (condition__parse(&condition, text) || condition__parse(&opposite, negated))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(results); i++)
		results[i] = data[i % size] & 1;
	if (condition__holds(&condition, results) == condition__holds(&opposite, results))
		abort();
	return 0;
}
