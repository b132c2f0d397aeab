// SPDX-License-Identifier: MIT
#include "python/live/remote.h"
#include "scratch.h"

#define PAGE_WORDS 512
#define MAX_STRIDE 128
#define NR_IN_USE  6

static u64 memory[NR_IN_USE * MAX_STRIDE][PAGE_WORDS];

static void read_in_turn(struct remote *remote, size_t stride)
{
	for (size_t page = 0; page < NR_IN_USE * stride; page += stride)
		assert_int_equal(remote__word(remote, (u64)memory[page], 0), page);
}

/* Where a process has its pages is chance, and must not decide whether the budget lasts. */
static void a_few_pages_are_fetched_once_wherever_they_lie(void **state)
{
	struct interpreter interpreter = { .plan = &(struct plan){} };
	scoped(remote__close) struct remote remote =
		remote__open(&(struct py_process){ .pid = getpid(), .interpreter = &interpreter });

	for (size_t page = 0; page < ARRAY_SIZE(memory); page++)
		memory[page][0] = page;
	for (size_t stride = 1; stride <= MAX_STRIDE; stride++) {
		s64 before;

		remote__refresh(&remote);
		read_in_turn(&remote, stride);
		before = remote.budget;
		read_in_turn(&remote, stride);
		assert_int_equal(before - remote.budget, NR_IN_USE);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_few_pages_are_fetched_once_wherever_they_lie),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
