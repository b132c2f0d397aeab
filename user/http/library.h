/* SPDX-License-Identifier: MIT */
/*
 * The HTTP libraries bring thirty others, which would add milliseconds and megabytes to every
 * command. So they are loaded when they are needed. A module lists the functions that it calls:
 *
 *	#define FUNCTIONS(X) X(curl_easy_init) X(curl_easy_cleanup)
 *	DEFINE_LIBRARY(curl, "libcurl.so.4", "libcurl4", FUNCTIONS);
 *
 * and after library__load(&curl_library) it calls curl.curl_easy_init().
 */
#pragma once

#include "base/base.h"

struct library {
	const char *file, *package; /* Debian's */
	const char *const *names;   /* ended by NULL */
	void *functions;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names */
#define LIBRARY_POINTER(name) typeof(name) *name;
#define LIBRARY_NAME(name)    #name,

#define DEFINE_LIBRARY(table, file, package, FUNCTIONS)                                      \
	static struct {                                                                      \
		FUNCTIONS(LIBRARY_POINTER)                                                   \
	} table;                                                                             \
	static const struct library table##_library = {                                      \
		file, package, (const char *const[]){ FUNCTIONS(LIBRARY_NAME) NULL }, &table \
	}
/* NOLINTEND(bugprone-macro-parentheses) */

int library__load(const struct library *library);
