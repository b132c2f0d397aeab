// SPDX-License-Identifier: MIT
/*
 * Linked into the static program only. A static glibc that loads a shared library needs the very
 * glibc it was built with on the machine, and may crash with any other, so nothing is ever loaded.
 */
#include <nss.h>
#include <stddef.h>

/* "files" is built in. The other services, such as sss or systemd, are shared libraries. */
__attribute__((constructor)) static void look_users_up_in_files(void)
{
	__nss_configure_lookup("passwd", "files");
	__nss_configure_lookup("group", "files");
	__nss_configure_lookup("initgroups", "files");
}

/* libdw tries to load libdebuginfod, and does without it. */
void *refuse_dlopen(const char *path, int flags) __asm__("__wrap_dlopen");

void *refuse_dlopen(const char *path, int flags)
{
	return NULL;
}
