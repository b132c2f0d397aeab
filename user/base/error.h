/* SPDX-License-Identifier: MIT */
/*
 * Errors travel up as a negative errno. The place that knows the cause leaves a sentence for the
 * user with the thread, callers may add context or a remedy, and the command prints it once.
 */
#pragma once

#include "base/base.h"

#define MAX_SENTENCE 2048

printf_like(1, 2) void error__set(const char *format, ...);
printf_like(1, 2) void error__prefix(const char *format, ...);
int error__set_errno(const char *format, ...) printf_like(1, 2);

/* `return fail(-ENOENT, "no process has pid %d", pid);` */
#define fail(err, ...) (error__set(__VA_ARGS__), (err))

/* After a failed library call: appends strerror(errno), and yields -errno. */
#define fail_errno(...)                                   \
	({                                                \
		int err_ = error__set_errno(__VA_ARGS__); \
		err_ < 0 ? err_ : -EIO;                   \
	})

/* Passes a callee's error on, as "context: its sentence". */
#define fail_within(err, ...) (error__prefix(__VA_ARGS__), (err))

/* Tells the user what to do about the current error. */
printf_like(1, 2) void error__remedy(const char *format, ...);

const char *error__message(void);
char *error__with_remedy(void);	      /* both in one sentence, to be freed */
const char *error__remedy_text(void); /* "" if there is none */

/* Holds on to the first error, and its sentence, while later steps that may fail too still run. */
struct first_error {
	int err;
	char message[MAX_SENTENCE], remedy[MAX_SENTENCE];
};

void first_error__keep(struct first_error *first, int err);

/* Makes it the current error again and returns it; 0 if there was none. */
int first_error__restore(const struct first_error *first);

/* Prints the current error and its remedy on stderr. */
void error__print(void);

/* One line on stderr, "pybpftrace: ...", with control characters escaped. */
printf_like(1, 2) void notify(const char *format, ...);
