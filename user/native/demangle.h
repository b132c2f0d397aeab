/* SPDX-License-Identifier: MIT */
/* From the name of a symbol to the name of its function in the source. */
#pragma once

#include "base/strbuf.h"

/*
 * Appends valid UTF-8: C++ and Rust names demangled and without parameters, C names without what
 * compilers and linkers add to them (.cold, .isra.0, @GLIBC_2.34).
 */
void demangle__put(struct strbuf *out, const char *symbol);
