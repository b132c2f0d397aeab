// SPDX-License-Identifier: MIT
#include "proc/witness.h"

#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>

static _Noreturn void testify(const struct companion *tracer)
{
	int number;

	if (tracer->socket)
		close_range(0, tracer->socket - 1, 0);
	close_range(tracer->socket + 1, ~0U, 0);
	/* Or `pkill pybpftrace` would look like a signal to the group. */
	prctl(PR_SET_NAME, "signal-witness");
	memset(program_invocation_name, '-', strlen(program_invocation_name));

	while (companion__receive(tracer, &number, sizeof(number))) {
		sigset_t wanted;
		bool seen;

		sigemptyset(&wanted);
		sigaddset(&wanted, number);
		seen = sigtimedwait(&wanted, NULL, &(struct timespec){}) == number;
		companion__send(tracer, &seen, sizeof(seen));
	}
	_exit(0);
}

int witness__start(struct companion *witness)
{
	struct timeval patience = { .tv_sec = 2 }; /* someone may have stopped it */
	int err = companion__fork(witness);

	if (err)
		return err;
	if (!witness->pid)
		testify(witness);
	setsockopt(witness->socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
	return 0;
}

bool witness__saw(const struct companion *witness, int signal)
{
	bool seen;

	return companion__send(witness, &signal, sizeof(signal)) &&
	       companion__receive(witness, &seen, sizeof(seen)) && seen;
}
