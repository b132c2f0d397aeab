/* SPDX-License-Identifier: MIT */
/* Background threads, which leave all signals to the main one, and their locks. */
#pragma once

#include <pthread.h>
#include <signal.h>

#include "base/error.h"

static inline int thread__start(pthread_t *thread, const char *name, void *(*run)(void *),
				void *arg)
{
	sigset_t all, old;
	int err;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	err = pthread_create(thread, NULL, run, arg);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	if (err) {
		errno = err;
		return fail_errno("cannot start a thread");
	}
	pthread_setname_np(*thread, name);
	return 0;
}

static inline void mutex__unlock_guard(pthread_mutex_t **mutex)
{
	pthread_mutex_unlock(*mutex);
}

/* Locks a mutex until the end of the scope. */
#define guard(mutex)                                                              \
	cleanup(mutex__unlock) __attribute__((unused)) pthread_mutex_t *locked_ = \
		(pthread_mutex_lock(mutex), mutex)
