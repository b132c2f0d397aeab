/* SPDX-License-Identifier: MIT */
/* What stubs.S and stubs.c agree on. */
#pragma once

#define MAX_STUBS 12

/* Offsets within a thunk. */
#define THUNK_ROLE	20
#define THUNK_LOAD	22
#define THUNK_LOAD_SIZE 8
#define THUNK_HANDLER	51
#define THUNK_SIZE	59

/* How far a thunk has moved the stack pointer when it loads the frame. */
#define THUNK_STACK 144

/* For the offsets in the interpreter's structs. */
#define PLACEHOLDER_CODE	0x7e570001
#define PLACEHOLDER_PREVIOUS	0x7e570002
#define PLACEHOLDER_INSTRUCTION 0x7e570003
#define PLACEHOLDER_OWNER	0x7e570004
#define PLACEHOLDER_FIRST_SHIM	0x7e570005
#define PLACEHOLDER_VERSION	0x7e570006
#define PLACEHOLDER_FLAGS	0x7e570007
