/* SPDX-License-Identifier: MIT */
/* Shows a function's source in the user's editor. */
#pragma once

#include "model/catalog.h"

/*
 * Gives the terminal to `$EDITOR +LINE FILE` and waits for it. The file's name comes from a
 * recording, so no shell sees it, and the editor gets it as the absolute path of a regular file.
 */
int editor__open(const struct function *function);
