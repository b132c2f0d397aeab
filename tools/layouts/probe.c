// SPDX-License-Identifier: MIT
/*
 * Compiled against one CPython's headers, prints the members of struct py_layout and struct
 * py_offsets that the version has, as "set MEMBER VALUE". A line "published MEMBER POSITION" says
 * where in _Py_DebugOffsets a binary states that member itself.
 */
#define Py_BUILD_CORE

#include <Python.h>
#include <frameobject.h>
#include <stddef.h>

#define SINCE(minor) (PY_VERSION_HEX >= (3 << 24 | (minor) << 16))

#if SINCE(11)
#include <internal/pycore_dict.h>
#include <internal/pycore_frame.h>
#include <internal/pycore_object.h>
#else
#include <longintrepr.h>
#endif

#if SINCE(14)
#include <internal/pycore_genobject.h>
#include <internal/pycore_interpframe.h>
#endif

#if SINCE(9)
#include <internal/pycore_interp.h>
#include <internal/pycore_runtime.h>
#elif SINCE(8)
#include <internal/pycore_pystate.h>
#elif SINCE(7)
#include <internal/pystate.h>
#endif

#include "unpublished.h"

#define SET(member, value)	printf("set %s %lu\n", #member, (unsigned long)(value))
#define NAMED(member, constant) printf("set %s %s\n", #member, #constant)
#define AT(member, type, field) SET(member, offsetof(type, field))
#define PUBLISHED(member, field) \
	printf("published %s %zu\n", #member, offsetof(_Py_DebugOffsets, field))

/* The first 32 bits of `word`, in an object that is zero but for a 1 in one of its bit fields. */
#define BIT_OF(type, word, field)                          \
	({                                                 \
		static type object;                        \
		unsigned int bits;                         \
		object.word.field = 1;                     \
		memcpy(&bits, &object.word, sizeof(bits)); \
		bits;                                      \
	})

static void interpreters(void)
{
	AT(layout.interp_next, PyInterpreterState, next);
#if SINCE(11)
	AT(layout.interp_threads, PyInterpreterState, threads.head);
#else
	AT(layout.interp_threads, PyInterpreterState, tstate_head);
#endif
#if SINCE(7)
	AT(offsets.runtime_interp_head, _PyRuntimeState, interpreters.head);
#endif
#if SINCE(7) && !SINCE(12)
	AT(offsets.runtime_tstate_current, _PyRuntimeState, gilstate.tstate_current);
#endif
#if SINCE(12)
	AT(offsets.interp_modules, PyInterpreterState, imports.modules);
	AT(layout.interp_gil, PyInterpreterState, ceval.gil);
	SET(layout.gil_size, sizeof(struct _gil_runtime_state));
	AT(layout.gil_locked, struct _gil_runtime_state, locked);
	AT(offsets.gil_holder, struct _gil_runtime_state, last_holder);
#else
	AT(offsets.interp_modules, PyInterpreterState, modules);
#endif
#if SINCE(14)
	SET(offsets.interp_optimizer, 0);
	AT(offsets.interp_jit, PyInterpreterState, jit);
#elif SINCE(13)
	AT(offsets.interp_optimizer, PyInterpreterState, optimizer);
	SET(offsets.interp_jit, 0);
#else
	SET(offsets.interp_optimizer, 0);
	SET(offsets.interp_jit, 0);
#endif
}

static void collectors(void)
{
#if SINCE(9)
	AT(layout.interp_gc, PyInterpreterState, gc);
	AT(layout.gc_collecting, struct _gc_runtime_state, collecting);
#elif SINCE(7)
	AT(offsets.runtime_collecting, _PyRuntimeState, gc.collecting);
#endif
}

static void thread_states(void)
{
	AT(layout.tstate_interp, PyThreadState, interp);
	AT(layout.tstate_next, PyThreadState, next);
	AT(layout.tstate_thread_id, PyThreadState, thread_id);
	AT(offsets.tstate_dict, PyThreadState, dict);
#if SINCE(7)
	AT(layout.tstate_context_version, PyThreadState, context_ver);
#endif
#if SINCE(13)
	AT(layout.tstate_frame, PyThreadState, current_frame);
	SET(offsets.tstate_size, sizeof(PyThreadState));
	AT(offsets.tstate_running_loop, _PyThreadStateImpl, asyncio_running_loop);
#elif SINCE(11)
	AT(layout.tstate_frame, PyThreadState, cframe);
	AT(layout.cframe_frame, _PyCFrame, current_frame);
#else
	AT(layout.tstate_frame, PyThreadState, frame);
#endif
#if SINCE(11)
	AT(offsets.tstate_native_id, PyThreadState, native_thread_id);
#endif
#if SINCE(12)
	AT(layout.tstate_exception, PyThreadState, current_exception);
	AT(layout.exception_traceback, PyBaseExceptionObject, traceback);
	AT(layout.tstate_status, PyThreadState, _status);
	SET(layout.status_active, BIT_OF(PyThreadState, _status, active));
#else
	AT(layout.tstate_exception, PyThreadState, curexc_type);
	AT(layout.tstate_traceback, PyThreadState, curexc_traceback);
	AT(offsets.tstate_exception_value, PyThreadState, curexc_value);
	SET(layout.status_active, 0);
#endif
#if SINCE(14)
	AT(offsets.tstate_running_task, _PyThreadStateImpl, asyncio_running_task);
#endif
}

#if SINCE(11)
static void frames(void)
{
	AT(layout.frame_previous, _PyInterpreterFrame, previous);
	AT(layout.frame_globals, _PyInterpreterFrame, f_globals);
	AT(layout.frame_locals, _PyInterpreterFrame, localsplus);
	AT(offsets.frame_object_data, PyFrameObject, f_frame);
	AT(offsets.code_slots, PyCodeObject, co_nlocalsplus);
	NAMED(layout.instr_form, INSTR_POINTER);
	SET(layout.state_suspended, 0);
#if SINCE(13)
	AT(layout.frame_code, _PyInterpreterFrame, f_executable);
	AT(layout.frame_instr, _PyInterpreterFrame, instr_ptr);
#else
	AT(layout.frame_code, _PyInterpreterFrame, f_code);
	AT(layout.frame_instr, _PyInterpreterFrame, prev_instr);
#endif
#if SINCE(12)
	AT(layout.frame_owner, _PyInterpreterFrame, owner);
#else
	AT(layout.frame_is_entry, _PyInterpreterFrame, is_entry);
#endif
#if SINCE(14)
	SET(layout.owner_first_shim, FRAME_OWNED_BY_INTERPRETER);
#elif SINCE(12)
	SET(layout.owner_first_shim, FRAME_OWNED_BY_CSTACK);
#else
	SET(layout.owner_first_shim, 0);
#endif
#if SINCE(14) && defined(Py_GIL_DISABLED)
	AT(layout.frame_copy, _PyInterpreterFrame, tlbc_index);
	AT(layout.code_copies, PyCodeObject, co_tlbc);
#endif
}
#else
static void frames(void)
{
	AT(layout.frame_previous, PyFrameObject, f_back);
	AT(layout.frame_code, PyFrameObject, f_code);
	AT(layout.frame_globals, PyFrameObject, f_globals);
	AT(layout.frame_instr, PyFrameObject, f_lasti);
	AT(layout.frame_locals, PyFrameObject, f_localsplus);
	AT(offsets.frame_values, PyFrameObject, f_valuestack);
	SET(layout.owner_first_shim, 0);
#if SINCE(10)
	AT(layout.frame_state, PyFrameObject, f_state);
	SET(layout.state_suspended, (unsigned char)FRAME_SUSPENDED);
	NAMED(layout.instr_form, INSTR_UNIT_INDEX);
#else
	AT(layout.frame_stacktop, PyFrameObject, f_stacktop);
	SET(layout.state_suspended, 0);
	NAMED(layout.instr_form, INSTR_BYTE_INDEX);
#endif
}
#endif

static void code_objects(void)
{
	AT(layout.code_file, PyCodeObject, co_filename);
	AT(layout.code_first_line, PyCodeObject, co_firstlineno);
	AT(layout.code_flags, PyCodeObject, co_flags);
	AT(offsets.code_args, PyCodeObject, co_argcount);
#if SINCE(0)
	AT(offsets.code_keyword_args, PyCodeObject, co_kwonlyargcount);
#endif
#if SINCE(10)
	AT(layout.code_line_table, PyCodeObject, co_linetable);
#else
	AT(layout.code_line_table, PyCodeObject, co_lnotab);
#endif
#if SINCE(11)
	AT(layout.code_name, PyCodeObject, co_qualname);
	AT(layout.code_bytecode, PyCodeObject, co_code_adaptive);
	AT(layout.code_first_traceable, PyCodeObject, _co_firsttraceable);
	AT(offsets.code_local_names, PyCodeObject, co_localsplusnames);
	AT(offsets.code_local_kinds, PyCodeObject, co_localspluskinds);
	SET(offsets.kind_cell, CO_FAST_CELL);
#else
	AT(layout.code_name, PyCodeObject, co_name);
	AT(offsets.code_local_names, PyCodeObject, co_varnames);
	AT(offsets.code_cell_names, PyCodeObject, co_cellvars);
	SET(offsets.kind_cell, 0);
#endif
}

/* What shows that a frame is being made, or has ended. */
static void frame_lives(void)
{
#if SINCE(11)
	AT(layout.tstate_stack_top, PyThreadState, datastack_top);
	AT(layout.generator_frame, PyGenObject, gi_iframe);
	AT(layout.generator_state, PyGenObject, gi_frame_state);
	SET(layout.state_cleared, FRAME_CLEARED);
#else
	AT(layout.frame_block_count, PyFrameObject, f_iblock);
	AT(layout.frame_blocks, PyFrameObject, f_blockstack);
	AT(offsets.code_bytes, PyCodeObject, co_code);
	SET(layout.state_cleared, 0);
#endif
#if SINCE(12)
	AT(offsets.code_version, PyCodeObject, co_version);
	AT(layout.code_frame_words, PyCodeObject, co_framesize);
	AT(layout.frame_function, _PyInterpreterFrame, f_funcobj);
#elif SINCE(11)
	AT(offsets.code_version, PyCodeObject, co_firstlineno);
	AT(layout.code_frame_words, PyCodeObject, co_stacksize);
	AT(layout.code_local_words, PyCodeObject, co_nlocalsplus);
#endif
}

static void value_stacks(void)
{
#if SINCE(14)
	AT(offsets.frame_values_end, _PyInterpreterFrame, stackpointer);
#elif SINCE(11)
	AT(offsets.frame_depth, _PyInterpreterFrame, stacktop);
#elif SINCE(10)
	AT(offsets.frame_depth, PyFrameObject, f_stackdepth);
#else
	AT(offsets.frame_values_end, PyFrameObject, f_stacktop);
#endif
#if SINCE(0) && !SINCE(10)
	AT(offsets.frame_executing, PyFrameObject, f_executing);
#endif
}

static void callables(void)
{
	AT(layout.builtin_definition, PyCFunctionObject, m_ml);
	AT(layout.builtin_self, PyCFunctionObject, m_self);
	AT(layout.builtin_module, PyCFunctionObject, m_module);
	AT(layout.method_definition, PyMethodDescrObject, d_method);
	AT(layout.method_type, PyDescrObject, d_type);
	AT(layout.type_methods, PyTypeObject, tp_methods);
	AT(layout.type_base, PyTypeObject, tp_base);
	AT(offsets.type_call, PyTypeObject, tp_call);
	AT(offsets.type_dict, PyTypeObject, tp_dict);
	AT(layout.function_code, PyFunctionObject, func_code);
	AT(offsets.function_globals, PyFunctionObject, func_globals);
	AT(layout.function_closure, PyFunctionObject, func_closure);
	AT(offsets.code_constants, PyCodeObject, co_consts);
}

static void dicts(void)
{
#if SINCE(0)
	AT(layout.dict_keys, PyDictObject, ma_keys);
	AT(offsets.dict_values, PyDictObject, ma_values);
	AT(layout.keys_count, PyDictKeysObject, dk_nentries);
	AT(layout.keys_indices, PyDictKeysObject, dk_indices);
#endif
#if SINCE(11)
	NAMED(layout.dict_form, DICT_KEYS_LOG2);
	AT(layout.keys_size, PyDictKeysObject, dk_log2_index_bytes);
	AT(layout.keys_kind, PyDictKeysObject, dk_kind);
	AT(offsets.values_items, PyDictValues, values);
#elif SINCE(0)
	NAMED(layout.dict_form, DICT_KEYS_SIZE);
	AT(layout.keys_size, PyDictKeysObject, dk_size);
	SET(offsets.values_items, 0);
#else
	NAMED(layout.dict_form, DICT_TABLE);
	AT(layout.dict_keys, PyDictObject, ma_table);
	AT(layout.dict_mask, PyDictObject, ma_mask);
#endif
}

static void instances(void)
{
	AT(layout.object_type, PyObject, ob_type);
	SET(offsets.object_size, sizeof(PyObject));
	AT(layout.type_name, PyTypeObject, tp_name);
	AT(layout.type_flags, PyTypeObject, tp_flags);
	AT(offsets.type_basic_size, PyTypeObject, tp_basicsize);
	AT(offsets.type_item_size, PyTypeObject, tp_itemsize);
	AT(offsets.type_members, PyTypeObject, tp_members);
	AT(offsets.type_dict_offset, PyTypeObject, tp_dictoffset);
	AT(offsets.type_mro, PyTypeObject, tp_mro);
	AT(offsets.type_get, PyTypeObject, tp_descr_get);
	AT(offsets.type_version, PyTypeObject, tp_version_tag);
	SET(offsets.flag_valid_version, SINCE(10) ? 0 : 1 << 19);
	AT(offsets.exception_args, PyBaseExceptionObject, args);
#ifdef Py_GIL_DISABLED
	AT(offsets.object_references, PyObject, ob_ref_local);
#else
	AT(offsets.object_references, PyObject, ob_refcnt);
#endif
#if SINCE(11)
	AT(offsets.type_shared_keys, PyHeapTypeObject, ht_cached_keys);
	SET(offsets.flag_managed_dict, Py_TPFLAGS_MANAGED_DICT);
#else
	SET(offsets.flag_managed_dict, 0);
#endif
#if SINCE(13)
	NAMED(offsets.values_form, VALUES_INLINE);
	SET(offsets.object_managed_dict, -MANAGED_DICT_OFFSET);
	SET(offsets.flag_inline_values, Py_TPFLAGS_INLINE_VALUES);
	AT(offsets.values_valid, PyDictValues, valid);
#else
	SET(offsets.flag_inline_values, 0);
#if SINCE(12)
	NAMED(offsets.values_form, VALUES_TAGGED);
	SET(offsets.object_managed_dict, 3 * sizeof(PyDictOrValues));
#elif SINCE(11)
	NAMED(offsets.values_form, VALUES_POINTER);
	SET(offsets.object_managed_dict, -MANAGED_DICT_OFFSET);
#else
	NAMED(offsets.values_form, VALUES_NONE);
#endif
#endif
#ifdef MEASURED_TASK_NAME
	SET(offsets.task_name, sizeof(PyObject) + MEASURED_TASK_NAME);
#endif
}

static void containers(void)
{
#ifdef Py_GIL_DISABLED
	SET(offsets.gc_head_size, 0);
#elif SINCE(8)
	SET(offsets.gc_head_size, 2 * sizeof(void *));
#else
	SET(offsets.gc_head_size, sizeof(PyGC_Head));
#endif
#if SINCE(0)
	AT(offsets.keys_room, PyDictKeysObject, dk_usable);
#endif
#if !SINCE(15) /* where it keeps a bytes object */
	AT(offsets.bytearray_data, PyByteArrayObject, ob_bytes);
	AT(offsets.bytearray_capacity, PyByteArrayObject, ob_alloc);
#endif
	AT(offsets.list_items, PyListObject, ob_item);
	AT(offsets.list_capacity, PyListObject, allocated);
	AT(offsets.set_table, PySetObject, table);
	AT(offsets.set_mask, PySetObject, mask);
}

static void values(void)
{
	AT(offsets.sequence_length, PyVarObject, ob_size);
	AT(layout.tuple_items, PyTupleObject, ob_item);
	AT(offsets.float_value, PyFloatObject, ob_fval);
	SET(offsets.int_digit_bits, PyLong_SHIFT);
#if SINCE(12)
	AT(offsets.int_tag, PyLongObject, long_value.lv_tag);
	AT(offsets.int_digits, PyLongObject, long_value.ob_digit);
#else
	AT(offsets.int_digits, PyLongObject, ob_digit);
#endif
	AT(layout.bytes_size, PyVarObject, ob_size);
	AT(layout.bytes_data, PyBytesObject, ob_sval);
#if SINCE(0)
	AT(layout.str_length, PyASCIIObject, length);
	AT(layout.str_state, PyASCIIObject, state);
	SET(layout.str_ascii_data, sizeof(PyASCIIObject));
	SET(layout.str_compact_data, sizeof(PyCompactUnicodeObject));
	SET(layout.str_kind_shift, __builtin_ctz(BIT_OF(PyASCIIObject, state, kind)));
#else
	SET(layout.str_kind_shift, 0);
#endif
}

static void published(void)
{
#if SINCE(13)
	PUBLISHED(offsets.runtime_interp_head, runtime_state.interpreters_head);
	PUBLISHED(layout.interp_next, interpreter_state.next);
	PUBLISHED(layout.interp_threads, interpreter_state.threads_head);
	PUBLISHED(offsets.interp_modules, interpreter_state.imports_modules);
	PUBLISHED(layout.interp_gil, interpreter_state.ceval_gil);
	PUBLISHED(layout.interp_gc, interpreter_state.gc);
	PUBLISHED(layout.gc_collecting, gc.collecting);
	PUBLISHED(layout.tstate_interp, thread_state.interp);
	PUBLISHED(offsets.tstate_size, thread_state.size);
	PUBLISHED(layout.tstate_next, thread_state.next);
	PUBLISHED(layout.tstate_frame, thread_state.current_frame);
	PUBLISHED(layout.tstate_thread_id, thread_state.thread_id);
	PUBLISHED(offsets.tstate_native_id, thread_state.native_thread_id);
	PUBLISHED(layout.tstate_status, thread_state.status);
	PUBLISHED(layout.frame_previous, interpreter_frame.previous);
	PUBLISHED(layout.frame_code, interpreter_frame.executable);
	PUBLISHED(layout.frame_instr, interpreter_frame.instr_ptr);
	PUBLISHED(layout.frame_owner, interpreter_frame.owner);
	PUBLISHED(layout.frame_locals, interpreter_frame.localsplus);
	PUBLISHED(layout.code_file, code_object.filename);
	PUBLISHED(layout.code_name, code_object.qualname);
	PUBLISHED(layout.code_line_table, code_object.linetable);
	PUBLISHED(layout.code_first_line, code_object.firstlineno);
	PUBLISHED(layout.code_bytecode, code_object.co_code_adaptive);
	PUBLISHED(layout.object_type, pyobject.ob_type);
	PUBLISHED(layout.type_name, type_object.tp_name);
	PUBLISHED(layout.dict_keys, dict_object.ma_keys);
	PUBLISHED(layout.str_ascii_data, unicode_object.asciiobject_size);
#endif
#if SINCE(15)
	PUBLISHED(layout.tstate_exception, thread_state.current_exception);
#endif
}

int main(void)
{
	interpreters();
	collectors();
	thread_states();
	frames();
	code_objects();
	frame_lives();
	value_stacks();
	callables();
	dicts();
	instances();
	containers();
	values();
	published();
	return 0;
}
