// SPDX-License-Identifier: MIT
#include "proc/group_signals.h"

#include <signal.h>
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

int group_signals__start(struct companion *group_signals)
{
	struct timeval patience = { .tv_sec = 2 }; /* someone may have stopped it */
	int err = companion__fork(group_signals);

	if (err)
		return err;
	if (!group_signals->pid)
		testify(group_signals);
	setsockopt(group_signals->socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
	return 0;
}

bool group_signals__saw(const struct companion *group_signals, int signal)
{
	bool seen;

	return companion__send(group_signals, &signal, sizeof(signal)) &&
	       companion__receive(group_signals, &seen, sizeof(seen)) && seen;
}
