/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Where one CPython build keeps what user space reads, and what BPF needs only for values; layout.h
 * has the rest. Offsets are in bytes from the start of the struct that the name begins with, or
 * ABSENT.
 */
#pragma once

#include "layout.h"

struct py_offsets {
	__u16 runtime_interp_head;    /* within _PyRuntime, which 3.7 brought */
	__u16 runtime_tstate_current; /* ABSENT where that is thread-local */
	__u16 runtime_collecting;     /* ABSENT where each interpreter has its collector */

	__u16 interp_modules;
	/* These lie hundreds of kilobytes in, so 0 stands for absent. */
	__u32 interp_optimizer;
	__u32 interp_jit; /* a bool */

	__u16 gil_holder;

	__u16 tstate_size;
	__u16 tstate_native_id; /* the tid in the process's own PID namespace */
	__u16 tstate_dict;
	__u16 tstate_exception_value; /* where tstate_exception is only its type */
	__u16 tstate_running_loop;
	__u16 tstate_running_task;

	__u16 function_globals;

	__u16 frame_object_data; /* where a frame is no object: that object's pointer to it */
	__u16 frame_executing;	 /* a byte, from 3.6 to 3.9 */

	/* Where a suspended frame's values end: a pointer, or else a count of 32 bits. */
	__u16 frame_values_end, frame_depth;
	__u16 frame_values; /* a pointer to where that count starts; ABSENT for the first local */

	__u16 code_version; /* 32 bits that no other code has; before 3.12, just some that stay */
	__u16 code_constants;
	__u16 code_bytes;	 /* the bytecode, where it is an object of its own */
	__u16 code_args;	 /* 32 bits: how many are positional */
	__u16 code_keyword_args; /* 32 bits: how many are keyword-only */
	__u16 code_slots;	 /* 32 bits: how many locals and cells come before the values */
	__u16 code_local_names;
	__u16 code_local_kinds; /* bytes, with `kind_cell` set for a local that holds a cell */
	__u16 code_cell_names;	/* where cells have slots of their own, after the locals */
	__u8 kind_cell;

	__u16 object_size; /* of the header; a cell's content and a module's dict come next */
	__u16 object_managed_dict; /* how far before the object the pointer to its dict is */
	__u16 object_references;   /* 32 bits; without a GIL, those of its own thread */
	__u16 exception_args;
	__u16 sequence_length;
	__u16 float_value;
	__u16 int_tag; /* sign and length; ABSENT where sequence_length has the sign */
	__u16 int_digits;
	__u8 int_digit_bits;

	__u16 gc_head_size;
	__u16 list_items, list_capacity;
	__u16 set_table, set_mask;
	__u16 bytearray_data, bytearray_capacity;

	__u16 type_basic_size;
	__u16 type_item_size;
	__u16 type_members;
	__u16 type_call;
	__u16 type_dict;
	__u16 type_dict_offset;
	__u16 type_shared_keys;
	__u16 type_mro;
	__u16 type_version; /* 32 bits, which count only with flag_valid_version, if there is that
			     */
	__u16 type_get;	    /* tp_descr_get, and then tp_descr_set */
	__u32 flag_valid_version;
	__u32 flag_managed_dict;
	__u32 flag_inline_values;

	__u16 dict_values;
	__u16 keys_room; /* for how many more entries */
	__u16 values_items;
	__u16 values_valid; /* a byte, or ABSENT */
	__u8 values_form;

	__u16 task_name;   /* in _asyncio.Task */
	__u8 extended_arg; /* the opcode */
};
