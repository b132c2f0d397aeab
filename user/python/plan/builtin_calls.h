/* SPDX-License-Identifier: MIT */
/*
 * Finds the calls of builtins within one function of the interpreter.
 *
 * It loads a PyMethodDef from the callable, loads the C function from that, and calls it. Compilers
 * copy those steps into many places, so they are found by their shape: the first load tells which
 * object it is, and the call and the instruction after it give the times. A false match costs traps
 * and no more, since the BPF program checks that the function called is the object's own.
 */
#pragma once

#include "python/plan/finder.h"

int builtin_calls__add(struct finder *finder, struct listing *code);

/* The calls of the trampoline that `load` puts in `reg`. Sets *forwards if one is a jump. */
int builtin_calls__add_through(struct finder *finder, struct listing *code, const struct insn *load,
			       u8 reg, bool *forwards);

/* A call that is a builtin's if the register holds one. */
int builtin_calls__add_object(struct finder *finder, const struct insn *call, u8 callable);
