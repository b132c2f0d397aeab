// SPDX-License-Identifier: MIT
#include "view/fold.h"

struct fold fold__step(enum libcalls libcalls, struct fold caller, const struct function *function)
{
	struct fold fold = caller;
	/* These are only there because the user asked for them. */
	bool native = function->kind == FRAME_NATIVE || function->kind == FRAME_KERNEL;

	if (libcalls == LIBCALLS_NEST || (function->origin == ORIGIN_OWN && !native)) {
		fold.shown = fold.in_own = true;
		fold.closed = false;
	} else {
		fold.shown = native || (libcalls == LIBCALLS_FOLD && !caller.closed);
		fold.closed |= caller.in_own || function->origin == ORIGIN_IMPORT;
	}
	fold.depth += fold.shown;
	return fold;
}

bool fold__is_start_up(const struct function *function)
{
	static const char *const packages[] = {
		"_bootlocale",
		"_frozen_importlib",
		"_frozen_importlib_external",
		"_weakrefset",
		"abc",
		"codecs",
		"encodings",
		"importlib",
		"io",
		"linecache",
		"site",
		"warnings",
		"zipimport",
	};

	if (function->origin == ORIGIN_IMPORT || function->kind == FRAME_BUILTIN ||
	    !strcmp(function->file, "<frozen getpath>"))
		return true;
	return function->origin != ORIGIN_OWN &&
	       module__is_in(function->module, packages, ARRAY_SIZE(packages));
}
