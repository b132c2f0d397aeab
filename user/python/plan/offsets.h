/* SPDX-License-Identifier: MIT */
/*
 * Where one CPython build keeps what only user space reads; layout.h has the rest. Offsets are in
 * bytes from the start of the struct that the name begins with, or ABSENT.
 */
#pragma once

#include "base/base.h"
#include "layout.h"

struct py_offsets {
	u16 runtime_interp_head;    /* within _PyRuntime, which 3.7 brought */
	u16 runtime_tstate_current; /* ABSENT where that is thread-local */
	u16 runtime_collecting;	    /* ABSENT where each interpreter has its collector */

	u16 interp_id;
	u16 interp_modules;
	/* These lie hundreds of kilobytes in, so 0 stands for absent. */
	u32 interp_optimizer;
	u32 interp_jit; /* a bool */

	u16 gil_holder;

	u16 tstate_size;
	u16 tstate_native_id; /* the tid in the process's own PID namespace */
	u16 tstate_dict;
	u16 tstate_exception_value; /* where tstate_exception is only its type */
	u16 tstate_running_loop;
	u16 tstate_running_task;

	u16 function_code;
	u16 function_globals;
	u16 function_closure;

	u16 frame_object_data; /* where a frame is no object: that object's pointer to it */
	u16 frame_executing;   /* a byte, from 3.6 to 3.9 */

	/* Where a suspended frame's values end: a pointer, or else a count of 32 bits. */
	u16 frame_values_end, frame_depth;
	u16 frame_values; /* a pointer to where that count starts; ABSENT for the first local */

	u16 code_version; /* 32 bits that no other code has; before 3.12, just some that stay */
	u16 code_constants;
	u16 code_bytes;	       /* the bytecode, where it is an object of its own */
	u16 code_args;	       /* 32 bits: how many are positional */
	u16 code_keyword_args; /* 32 bits: how many are keyword-only */
	u16 code_slots;	       /* 32 bits: how many locals and cells come before the values */
	u16 code_local_names;
	u16 code_local_kinds; /* bytes, with `kind_cell` set for a local that holds a cell */
	u16 code_cell_names;  /* where cells have slots of their own, after the locals */
	u8 kind_cell;

	u16 object_size;	 /* of the header; a cell's content and a module's dict come next */
	u16 object_managed_dict; /* how far before the object the pointer to its dict is */
	u16 object_references;	 /* 32 bits; without a GIL, those of its own thread */
	u16 exception_args;
	u16 sequence_length;
	u16 tuple_items;
	u16 float_value;
	u16 int_tag; /* sign and length; ABSENT where sequence_length has the sign */
	u16 int_digits;
	u8 int_digit_bits;

	u16 gc_head_size;
	u16 list_items, list_capacity;
	u16 set_table, set_mask;
	u16 bytearray_data, bytearray_capacity;

	u16 type_basic_size;
	u16 type_item_size;
	u16 type_members;
	u16 type_call;
	u16 type_dict;
	u16 type_dict_offset;
	u16 type_shared_keys;
	u16 type_mro;
	u16 type_version; /* 32 bits, which count only with flag_valid_version, if there is that */
	u16 type_get;	  /* tp_descr_get, and then tp_descr_set */
	u32 flag_valid_version;
	u32 flag_managed_dict;
	u32 flag_inline_values;

	u16 dict_values;
	u16 keys_room; /* for how many more entries */
	u16 values_items;
	u16 values_valid; /* a byte, or ABSENT */
	u8 values_form;

	u16 task_name; /* in _asyncio.Task */
};
