/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Where one CPython build keeps what the BPF programs read. They see offsets and traits, never a
 * version. Offsets are in bytes from the start of the struct that the name begins with.
 */
#pragma once

#include "integers.h"

/* Of a code object. */
#define GENERATOR_FLAGS 0x2a0 /* CO_GENERATOR, CO_COROUTINE and CO_ASYNC_GENERATOR */
#define COROUTINE_FLAGS 0x180 /* CO_COROUTINE and CO_ITERABLE_COROUTINE */

/* Bits of tp_flags, which the stable ABI fixes. */
#define TYPE_IS_HEAP	  (1U << 9)
#define TYPE_IS_GC	  (1U << 14)
#define TYPE_IS_OLD_INT	  (1U << 23) /* in Python 2 */
#define TYPE_IS_LONG	  (1U << 24)
#define TYPE_IS_LIST	  (1U << 25)
#define TYPE_IS_TUPLE	  (1U << 26)
#define TYPE_IS_BYTES	  (1U << 27)
#define TYPE_IS_STR	  (1U << 28)
#define TYPE_IS_DICT	  (1U << 29)
#define TYPE_IS_EXCEPTION (1U << 30)
#define TYPE_IS_TYPE	  (1U << 31)

/* A PyMemberDef, which it fixes too. */
struct member_definition {
	__u64 name;
	__s32 kind;
	__u64 offset, flags, doc;
};

#define MEMBER_OBJECT_OR_NONE 6
#define MEMBER_OBJECT	      16

/* Of a str's state, once that is shifted. */
#define STR_KIND    7
#define STR_COMPACT 8
#define STR_ASCII   16

#define CODE_TAG_BITS 7

/* The offset of a field that this build does not have. */
#define ABSENT 0xffff

/* How a frame says where it is in its bytecode. */
enum instr_form {
	INSTR_BYTE_INDEX, /* an int, -1 before the first instruction */
	INSTR_UNIT_INDEX, /* the same, counting two-byte units */
	INSTR_POINTER,	  /* an address within the bytecode */
};

/* How a dict's entries are found. */
enum dict_form {
	DICT_TABLE,	/* dict_keys points at dict_mask + 1 slots of {hash, key, value} */
	DICT_KEYS_SIZE, /* a keys object; keys_size is the number of indices before its entries */
	DICT_KEYS_LOG2, /* a keys object; keys_size is a byte, log2 of the indices' size in bytes */
};

/* Where the attributes of an instance are while it has no dict of its own. */
enum values_form {
	VALUES_NONE,	/* it always has one */
	VALUES_POINTER, /* behind a pointer in the word before that to the dict */
	VALUES_TAGGED,	/* behind the pointer to the dict, if that is odd */
	VALUES_INLINE,	/* right after the object */
};

struct py_layout {
	__u16 object_type;
	__u16 type_name;
	__u16 type_flags;
	__u16 type_methods;
	__u16 type_base;

	/* A function written in C, and a method of a type that is. Each points at a PyMethodDef. */
	__u16 builtin_definition;
	__u16 builtin_self;
	__u16 builtin_module;
	__u16 method_definition;
	__u16 method_type;

	__u16 interp_next;
	__u16 interp_threads;
	__u16 interp_gil; /* a pointer; ABSENT where all interpreters share one GIL */
	__u16 gil_size;
	__u16 gil_locked;    /* 32 bits */
	__u16 interp_gc;     /* the collector's state; ABSENT where all interpreters share one */
	__u16 gc_collecting; /* 32 bits */

	__u16 tstate_next;
	__u16 tstate_interp;
	__u16 tstate_thread_id; /* pthread_self() */
	__u16 tstate_frame;	/* the running frame, or the cframe that points at it */
	__u16 cframe_frame;	/* ABSENT where there is no cframe */
	__u16 tstate_exception; /* not NULL while an exception propagates */
	__u16 tstate_traceback; /* ABSENT where tstate_exception is the exception, not its type */
	__u16 exception_traceback;
	__u16 tstate_context_version; /* which each switch of greenlets changes; or ABSENT */
	__u16 tstate_status; /* 32 bits; ABSENT where one global names the running thread */
	__u32 status_active; /* the bit set in the state that its thread is running right now */

	__u16 frame_previous;
	__u16 frame_code; /* the low three bits may be tags */
	__u16 frame_globals;
	__u16 frame_instr;
	__u16 frame_locals;
	__u16 frame_owner;    /* a byte; ABSENT where the chain holds no shim frames */
	__u16 frame_is_entry; /* a byte, set where C code called the frame; or ABSENT */
	__u16 frame_stacktop; /* not NULL in a frame that has yielded, or ABSENT */
	__u16 frame_state;    /* a byte, state_suspended in a frame that has yielded, or ABSENT */
	__u16 frame_copy;     /* 32 bits: which thread-local copy of the bytecode runs, or ABSENT */
	__u8 owner_first_shim; /* frame_owner from this value up marks a shim, which has no code */
	__u8 state_suspended;
	__u8 instr_form;

	/* Up to 3.10. */
	__u16 frame_block_count; /* 32 bits: how many `try`, `with` and loops it is in */
	__u16 frame_blocks;

	/* From 3.11 a frame is on a stack of its thread's, or else inside its generator. */
	__u16 tstate_stack_top;
	__u16 code_frame_words; /* 32 bits: the size of a frame, or of its value stack if... */
	__u16 code_local_words; /* ...this is not ABSENT */
	__u16 frame_function;	/* from 3.12 */
	__u16 generator_frame;
	__u16 generator_state; /* a byte, state_cleared once its frame is being torn down */
	__u8 state_cleared;
	__u8 generator_prologue; /* how many bytes before its first RESUME a new generator may stand
				  */

	__u8 dict_form;
	__u16 dict_keys;
	__u16 dict_mask;
	__u16 keys_size;
	__u16 keys_kind;  /* a byte; unless 0, entries are {key, value} with no hash; or ABSENT */
	__u16 keys_count; /* entries in use */
	__u16 keys_indices;

	__u16 function_code;
	__u16 function_closure;
	__u16 tuple_items;

	__u16 code_body;   /* a bytes object: the line table where it has columns, else the bytecode
			    */
	__u16 code_tuples; /* the first of several: constants, names, and perhaps variables */
	__u8 code_tuple_count;
	__u16 code_name; /* the qualified name where there is one */
	__u16 code_file;
	__u16 code_first_line;
	__u16 code_flags;
	__u16 code_line_table;	    /* a bytes object */
	__u16 code_bytecode;	    /* where it begins inside the object, with INSTR_POINTER */
	__u16 code_first_traceable; /* 32 bits: index of the first RESUME in units, or ABSENT */
	__u16 code_copies;	    /* points at {size, addresses of the copies...}, or ABSENT */

	__u16 bytes_size;
	__u16 bytes_data;

	/* str_state is ABSENT where names are bytes objects. */
	__u16 str_length;
	__u16 str_state; /* 32 bits: kind (3 bits), compact (1), ascii (1) from str_kind_shift */
	__u16 str_ascii_data;	/* size of the header of a compact ASCII string */
	__u16 str_compact_data; /* that of other compact strings; the rest keep a pointer there */
	__u8 str_kind_shift;

	__u8 build; /* a number for all that have one struct py_offsets */
};

/* The interpreter's globals, as addresses in its ELF file. */
struct py_globals {
	__u64 interp_head;    /* holds the newest interpreter state */
	__u64 tstate_current; /* holds the state of the thread with the GIL; 0 if thread-local */
	/*
	 * Where all interpreters share one GIL: the only futexes in these bytes are the GIL's. With
	 * a size of 0 the address holds a pointer to it.
	 */
	__u64 gil;
	__u64 gil_size;
	__u64 collecting; /* the flag of a collector that they share; 0 if it is not known */
};
