/* SPDX-License-Identifier: MIT */
/* What trace and replay share, which is all but their source. */
#pragma once

/* `args` is a struct run_opts. */
int trace__run(void *args, const char *command_line);
