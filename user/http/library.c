// SPDX-License-Identifier: MIT
#include "http/library.h"

#include <dlfcn.h>

#include "base/error.h"

int library__load(const struct library *library)
{
	void *handle = dlopen(library->file, RTLD_LAZY);

	if (!handle) {
		const char *why = dlerror();

		error__set("cannot load %s: %s", library->file,
			   why ?: "the static program loads no library");
		error__remedy(why ? "install it; Debian's package is %s"
				  : "use the Debian package or `make install`, with %s",
			      library->package);
		return -ELIBACC;
	}
	for (size_t i = 0; library->names[i]; i++) {
		void *function = dlsym(handle, library->names[i]);

		if (!function)
			return fail(-ELIBBAD, "%s lacks %s()", library->file, library->names[i]);
		memcpy((void **)library->functions + i, &function, sizeof(function));
	}
	return 0;
}
