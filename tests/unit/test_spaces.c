// SPDX-License-Identifier: MIT
#include <spawn.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "decode/spaces.h"
#include "scratch.h"

static void a_process_that_is_gone_before_it_is_asked_for(void **state)
{
	struct spaces spaces;
	char *argv[] = { "true", NULL };
	const struct space *space;
	pid_t pid;

	scratch__need_root();
	spaces__init(&spaces);
	assert_int_equal(mmaps__open(&spaces.mmaps), 0);
	assert_int_equal(posix_spawnp(&pid, argv[0], NULL, NULL, argv, environ), 0);
	assert_int_equal(waitpid(pid, NULL, 0), pid);
	spaces__advance(&spaces, clock__now());

	/* The program, the loader, the vDSO and the C library. */
	space = &spaces__get(&spaces, pid)->space;
	assert_in_range(space->regions.len, 4, 8);
	spaces__free(&spaces);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_process_that_is_gone_before_it_is_asked_for),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
