/* SPDX-License-Identifier: MIT */
/* Written by tools/layouts/generate.py; do not edit. See docs/interpreters.md. */

/* From the headers of 2.7.15. */
static const struct setting changes_2_7[] = {
	SET(layout.builtin_definition, 16), SET(layout.builtin_module, 32),
	SET(layout.builtin_self, 24), SET(layout.bytes_data, 36), SET(layout.bytes_size, 16),
	SET(layout.code_file, 80), SET(layout.code_first_line, 96), SET(layout.code_flags, 28),
	SET(layout.code_line_table, 104), SET(layout.code_name, 88),
	SET(layout.dict_form, DICT_TABLE), SET(layout.dict_keys, 40), SET(layout.dict_mask, 32),
	SET(layout.frame_block_count, 128), SET(layout.frame_blocks, 132),
	SET(layout.frame_code, 32), SET(layout.frame_globals, 48), SET(layout.frame_instr, 120),
	SET(layout.frame_locals, 376), SET(layout.frame_previous, 24),
	SET(layout.frame_stacktop, 72), SET(layout.instr_form, INSTR_BYTE_INDEX),
	SET(layout.interp_next, 0), SET(layout.interp_threads, 8),
	SET(layout.method_definition, 32), SET(layout.method_type, 16), SET(layout.object_type, 8),
	SET(layout.owner_first_shim, 0), SET(layout.state_cleared, 0),
	SET(layout.state_suspended, 0), SET(layout.status_active, 0), SET(layout.str_kind_shift, 0),
	SET(layout.tstate_exception, 72), SET(layout.tstate_frame, 16),
	SET(layout.tstate_interp, 8), SET(layout.tstate_next, 0), SET(layout.tstate_thread_id, 144),
	SET(layout.tstate_traceback, 88), SET(layout.type_base, 256), SET(layout.type_flags, 168),
	SET(layout.type_methods, 232), SET(layout.type_name, 24), SET(offsets.code_args, 16),
	SET(offsets.code_bytes, 32), SET(offsets.code_cell_names, 72),
	SET(offsets.code_constants, 40), SET(offsets.code_local_names, 56),
	SET(offsets.flag_inline_values, 0), SET(offsets.flag_managed_dict, 0),
	SET(offsets.float_value, 16), SET(offsets.frame_values_end, 72),
	SET(offsets.function_closure, 40), SET(offsets.function_code, 16),
	SET(offsets.function_globals, 24), SET(offsets.int_digit_bits, 30),
	SET(offsets.int_digits, 24), SET(offsets.interp_jit, 0), SET(offsets.interp_modules, 16),
	SET(offsets.interp_optimizer, 0), SET(offsets.kind_cell, 0), SET(offsets.object_size, 16),
	SET(offsets.sequence_length, 16), SET(offsets.tstate_dict, 120),
	SET(offsets.tuple_items, 24), SET(offsets.type_basic_size, 32), SET(offsets.type_call, 128),
	SET(offsets.type_dict, 264), SET(offsets.type_dict_offset, 288),
	SET(offsets.values_form, VALUES_NONE), END,
};

static const struct build build_2_7 = {
	.major = 2, .minor = 7, .changes = changes_2_7,
};

/* From the headers of 2.7.15. */
static const struct setting changes_2_7_trace_refs[] = {
	SET(layout.builtin_definition, 32), SET(layout.builtin_module, 48),
	SET(layout.builtin_self, 40), SET(layout.bytes_data, 52), SET(layout.bytes_size, 32),
	SET(layout.code_file, 96), SET(layout.code_first_line, 112), SET(layout.code_flags, 44),
	SET(layout.code_line_table, 120), SET(layout.code_name, 104), SET(layout.dict_keys, 56),
	SET(layout.dict_mask, 48), SET(layout.frame_block_count, 144),
	SET(layout.frame_blocks, 148), SET(layout.frame_code, 48), SET(layout.frame_globals, 64),
	SET(layout.frame_instr, 136), SET(layout.frame_locals, 392), SET(layout.frame_previous, 40),
	SET(layout.frame_stacktop, 88), SET(layout.method_definition, 48),
	SET(layout.method_type, 32), SET(layout.object_type, 24), SET(layout.type_base, 272),
	SET(layout.type_flags, 184), SET(layout.type_methods, 248), SET(layout.type_name, 40),
	SET(offsets.code_args, 32), SET(offsets.code_bytes, 48), SET(offsets.code_cell_names, 88),
	SET(offsets.code_constants, 56), SET(offsets.code_local_names, 72),
	SET(offsets.float_value, 32), SET(offsets.frame_values_end, 88),
	SET(offsets.function_closure, 56), SET(offsets.function_code, 32),
	SET(offsets.function_globals, 40), SET(offsets.int_digits, 40),
	SET(offsets.object_size, 32), SET(offsets.sequence_length, 32),
	SET(offsets.tuple_items, 40), SET(offsets.type_basic_size, 48), SET(offsets.type_call, 144),
	SET(offsets.type_dict, 280), SET(offsets.type_dict_offset, 304), END,
};

static const struct build build_2_7_trace_refs = {
	.major = 2, .minor = 7, .trace_refs = true, .base = &build_2_7,
	.changes = changes_2_7_trace_refs,
};

/* From the headers of 3.6.15. */
static const struct setting changes_3_6[] = {
	SET(layout.bytes_data, 32), SET(layout.code_file, 96), SET(layout.code_first_line, 36),
	SET(layout.code_flags, 32), SET(layout.code_line_table, 112), SET(layout.code_name, 104),
	SET(layout.dict_form, DICT_KEYS_SIZE), SET(layout.dict_keys, 32),
	SET(layout.dict_mask, ABSENT), SET(layout.frame_blocks, 136), SET(layout.keys_count, 32),
	SET(layout.keys_indices, 40), SET(layout.keys_size, 8), SET(layout.method_definition, 40),
	SET(layout.str_ascii_data, 48), SET(layout.str_compact_data, 72),
	SET(layout.str_kind_shift, 2), SET(layout.str_length, 16), SET(layout.str_state, 32),
	SET(layout.tstate_exception, 80), SET(layout.tstate_frame, 24),
	SET(layout.tstate_interp, 16), SET(layout.tstate_next, 8),
	SET(layout.tstate_thread_id, 152), SET(layout.tstate_traceback, 96),
	SET(offsets.code_bytes, 40), SET(offsets.code_cell_names, 80),
	SET(offsets.code_constants, 48), SET(offsets.code_keyword_args, 20),
	SET(offsets.code_local_names, 64), SET(offsets.dict_values, 40),
	SET(offsets.frame_executing, 132), SET(offsets.function_closure, 48),
	SET(offsets.tstate_dict, 128), SET(offsets.values_items, 0), END,
};

static const struct build build_3_6 = {
	.major = 3, .minor = 6, .base = &build_2_7, .changes = changes_3_6,
};

/* From the headers of 3.6.15. */
static const struct setting changes_3_6_trace_refs[] = {
	SET(layout.bytes_data, 48), SET(layout.code_file, 112), SET(layout.code_first_line, 52),
	SET(layout.code_flags, 48), SET(layout.code_line_table, 128), SET(layout.code_name, 120),
	SET(layout.dict_form, DICT_KEYS_SIZE), SET(layout.dict_keys, 48),
	SET(layout.dict_mask, ABSENT), SET(layout.frame_blocks, 152), SET(layout.keys_count, 32),
	SET(layout.keys_indices, 40), SET(layout.keys_size, 8), SET(layout.method_definition, 56),
	SET(layout.str_ascii_data, 64), SET(layout.str_compact_data, 88),
	SET(layout.str_kind_shift, 2), SET(layout.str_length, 32), SET(layout.str_state, 48),
	SET(layout.tstate_exception, 80), SET(layout.tstate_frame, 24),
	SET(layout.tstate_interp, 16), SET(layout.tstate_next, 8),
	SET(layout.tstate_thread_id, 152), SET(layout.tstate_traceback, 96),
	SET(offsets.code_bytes, 56), SET(offsets.code_cell_names, 96),
	SET(offsets.code_constants, 64), SET(offsets.code_keyword_args, 36),
	SET(offsets.code_local_names, 80), SET(offsets.dict_values, 56),
	SET(offsets.frame_executing, 148), SET(offsets.function_closure, 64),
	SET(offsets.tstate_dict, 128), SET(offsets.values_items, 0), END,
};

static const struct build build_3_6_trace_refs = {
	.major = 3, .minor = 6, .trace_refs = true, .base = &build_2_7_trace_refs,
	.changes = changes_3_6_trace_refs,
};

/* From the headers of 3.7.12. */
static const struct setting changes_3_7[] = {
	SET(layout.frame_block_count, 112), SET(layout.frame_blocks, 120),
	SET(layout.frame_instr, 104), SET(layout.frame_locals, 360),
	SET(layout.tstate_context_version, 264), SET(layout.tstate_exception, 88),
	SET(layout.tstate_thread_id, 176), SET(layout.tstate_traceback, 104),
	SET(offsets.frame_executing, 116), SET(offsets.interp_id, 16),
	SET(offsets.interp_modules, 40), SET(offsets.runtime_collecting, 632),
	SET(offsets.runtime_interp_head, 24), SET(offsets.runtime_tstate_current, 1480),
	SET(offsets.tstate_dict, 152), END,
};

static const struct build build_3_7 = {
	.major = 3, .minor = 7, .base = &build_3_6, .changes = changes_3_7,
};

/* From the headers of 3.7.12. */
static const struct setting changes_3_7_trace_refs[] = {
	SET(layout.frame_block_count, 128), SET(layout.frame_blocks, 136),
	SET(layout.frame_instr, 120), SET(layout.frame_locals, 376),
	SET(layout.tstate_context_version, 264), SET(layout.tstate_exception, 88),
	SET(layout.tstate_thread_id, 176), SET(layout.tstate_traceback, 104),
	SET(offsets.frame_executing, 132), SET(offsets.interp_id, 16),
	SET(offsets.interp_modules, 40), SET(offsets.runtime_collecting, 632),
	SET(offsets.runtime_interp_head, 24), SET(offsets.runtime_tstate_current, 1480),
	SET(offsets.tstate_dict, 152), END,
};

static const struct build build_3_7_trace_refs = {
	.major = 3, .minor = 7, .trace_refs = true, .base = &build_3_6_trace_refs,
	.changes = changes_3_7_trace_refs,
};

/* From the headers of 3.8.20. */
static const struct setting changes_3_8[] = {
	SET(layout.code_file, 104), SET(layout.code_first_line, 40), SET(layout.code_flags, 36),
	SET(layout.code_line_table, 120), SET(layout.code_name, 112),
	SET(layout.tstate_context_version, 248), SET(offsets.code_bytes, 48),
	SET(offsets.code_cell_names, 88), SET(offsets.code_constants, 56),
	SET(offsets.code_keyword_args, 24), SET(offsets.code_local_names, 72),
	SET(offsets.interp_modules, 56), SET(offsets.runtime_collecting, 544),
	SET(offsets.runtime_interp_head, 32), SET(offsets.runtime_tstate_current, 1368),
	SET(offsets.task_name, 120), END,
};

static const struct build build_3_8 = {
	.major = 3, .minor = 8, .base = &build_3_7, .changes = changes_3_8,
};

/* From the headers of 3.8.20. */
static const struct setting changes_3_8_trace_refs[] = {
	SET(layout.code_file, 120), SET(layout.code_first_line, 56), SET(layout.code_flags, 52),
	SET(layout.code_line_table, 136), SET(layout.code_name, 128),
	SET(layout.tstate_context_version, 248), SET(offsets.code_bytes, 64),
	SET(offsets.code_cell_names, 104), SET(offsets.code_constants, 72),
	SET(offsets.code_keyword_args, 40), SET(offsets.code_local_names, 88),
	SET(offsets.interp_modules, 56), SET(offsets.runtime_collecting, 544),
	SET(offsets.runtime_interp_head, 32), SET(offsets.runtime_tstate_current, 1368),
	SET(offsets.task_name, 136), END,
};

static const struct build build_3_8_trace_refs = {
	.major = 3, .minor = 8, .trace_refs = true, .base = &build_3_7_trace_refs,
	.changes = changes_3_8_trace_refs,
};

/* From the headers of 3.9.23. */
static const struct setting changes_3_9[] = {
	SET(layout.gc_collecting, 200), SET(layout.interp_gc, 616), SET(offsets.interp_id, 24),
	SET(offsets.interp_modules, 856), SET(offsets.runtime_collecting, ABSENT),
	SET(offsets.runtime_tstate_current, 568), SET(offsets.task_name, 160), END,
};

static const struct build build_3_9 = {
	.major = 3, .minor = 9, .base = &build_3_8, .changes = changes_3_9,
};

/* From the headers of 3.9.23. */
static const struct setting changes_3_9_trace_refs[] = {
	SET(layout.gc_collecting, 200), SET(layout.interp_gc, 616), SET(offsets.interp_id, 24),
	SET(offsets.interp_modules, 856), SET(offsets.runtime_collecting, ABSENT),
	SET(offsets.runtime_tstate_current, 568), SET(offsets.task_name, 176), END,
};

static const struct build build_3_9_trace_refs = {
	.major = 3, .minor = 9, .trace_refs = true, .base = &build_3_8_trace_refs,
	.changes = changes_3_9_trace_refs,
};

/* From the headers of 3.10.22. */
static const struct setting changes_3_10[] = {
	SET(layout.frame_block_count, 104), SET(layout.frame_blocks, 112),
	SET(layout.frame_instr, 96), SET(layout.frame_locals, 352),
	SET(layout.frame_stacktop, ABSENT), SET(layout.frame_state, 108),
	SET(layout.instr_form, INSTR_UNIT_INDEX), SET(layout.state_suspended, 255),
	SET(offsets.frame_depth, 80), SET(offsets.frame_executing, ABSENT),
	SET(offsets.frame_values, 64), SET(offsets.frame_values_end, ABSENT),
	SET(offsets.function_closure, 72), SET(offsets.function_code, 48),
	SET(offsets.function_globals, 16), SET(offsets.task_name, 168), END,
};

static const struct build build_3_10 = {
	.major = 3, .minor = 10, .base = &build_3_9, .changes = changes_3_10,
};

/* From the headers of 3.10.22. */
static const struct setting changes_3_10_trace_refs[] = {
	SET(layout.frame_block_count, 120), SET(layout.frame_blocks, 128),
	SET(layout.frame_instr, 112), SET(layout.frame_locals, 368),
	SET(layout.frame_stacktop, ABSENT), SET(layout.frame_state, 124),
	SET(layout.instr_form, INSTR_UNIT_INDEX), SET(layout.state_suspended, 255),
	SET(offsets.frame_depth, 96), SET(offsets.frame_executing, ABSENT),
	SET(offsets.frame_values, 80), SET(offsets.frame_values_end, ABSENT),
	SET(offsets.function_closure, 88), SET(offsets.function_code, 64),
	SET(offsets.function_globals, 32), SET(offsets.task_name, 184), END,
};

static const struct build build_3_10_trace_refs = {
	.major = 3, .minor = 10, .trace_refs = true, .base = &build_3_9_trace_refs,
	.changes = changes_3_10_trace_refs,
};

/* From the headers of 3.11.17. */
static const struct setting changes_3_11[] = {
	SET(layout.cframe_frame, 8), SET(layout.code_bytecode, 184), SET(layout.code_file, 112),
	SET(layout.code_first_line, 72), SET(layout.code_first_traceable, 168),
	SET(layout.code_flags, 48), SET(layout.code_frame_words, 68),
	SET(layout.code_line_table, 136), SET(layout.code_local_words, 76),
	SET(layout.code_name, 128), SET(layout.dict_form, DICT_KEYS_LOG2),
	SET(layout.frame_block_count, ABSENT), SET(layout.frame_blocks, ABSENT),
	SET(layout.frame_globals, 8), SET(layout.frame_instr, 56), SET(layout.frame_is_entry, 68),
	SET(layout.frame_locals, 72), SET(layout.frame_previous, 48),
	SET(layout.frame_state, ABSENT), SET(layout.generator_frame, 80),
	SET(layout.generator_state, 75), SET(layout.instr_form, INSTR_POINTER),
	SET(layout.interp_gc, 648), SET(layout.interp_threads, 16), SET(layout.keys_count, 24),
	SET(layout.keys_indices, 32), SET(layout.keys_kind, 10), SET(layout.keys_size, 9),
	SET(layout.state_cleared, 4), SET(layout.state_suspended, 0),
	SET(layout.tstate_context_version, 232), SET(layout.tstate_exception, 96),
	SET(layout.tstate_frame, 56), SET(layout.tstate_stack_top, 304),
	SET(layout.tstate_thread_id, 152), SET(layout.tstate_traceback, 112),
	SET(offsets.code_args, 56), SET(offsets.code_bytes, ABSENT),
	SET(offsets.code_cell_names, ABSENT), SET(offsets.code_constants, 24),
	SET(offsets.code_keyword_args, 64), SET(offsets.code_local_kinds, 104),
	SET(offsets.code_local_names, 96), SET(offsets.flag_managed_dict, 16),
	SET(offsets.frame_depth, 64), SET(offsets.frame_values, ABSENT), SET(offsets.interp_id, 48),
	SET(offsets.interp_modules, 888), SET(offsets.kind_cell, 64),
	SET(offsets.object_managed_dict, 24), SET(offsets.runtime_interp_head, 40),
	SET(offsets.runtime_tstate_current, 576), SET(offsets.task_name, 144),
	SET(offsets.tstate_dict, 128), SET(offsets.tstate_native_id, 160),
	SET(offsets.type_shared_keys, 872), SET(offsets.values_form, VALUES_POINTER), END,
};

static const char *const opcodes_3_11[NR_OPCODES] = {
	[0] = "CACHE", [1] = "POP_TOP", [2] = "PUSH_NULL", [3] = "BINARY_OP_ADAPTIVE",
	[4] = "BINARY_OP_ADD_FLOAT", [5] = "BINARY_OP_ADD_INT", [6] = "BINARY_OP_ADD_UNICODE",
	[7] = "BINARY_OP_INPLACE_ADD_UNICODE", [8] = "BINARY_OP_MULTIPLY_FLOAT", [9] = "NOP",
	[10] = "UNARY_POSITIVE", [11] = "UNARY_NEGATIVE", [12] = "UNARY_NOT",
	[13] = "BINARY_OP_MULTIPLY_INT", [14] = "BINARY_OP_SUBTRACT_FLOAT", [15] = "UNARY_INVERT",
	[16] = "BINARY_OP_SUBTRACT_INT", [17] = "BINARY_SUBSCR_ADAPTIVE",
	[18] = "BINARY_SUBSCR_DICT", [19] = "BINARY_SUBSCR_GETITEM",
	[20] = "BINARY_SUBSCR_LIST_INT", [21] = "BINARY_SUBSCR_TUPLE_INT", [22] = "CALL_ADAPTIVE",
	[23] = "CALL_PY_EXACT_ARGS", [24] = "CALL_PY_WITH_DEFAULTS", [25] = "BINARY_SUBSCR",
	[26] = "COMPARE_OP_ADAPTIVE", [27] = "COMPARE_OP_FLOAT_JUMP", [28] = "COMPARE_OP_INT_JUMP",
	[29] = "COMPARE_OP_STR_JUMP", [30] = "GET_LEN", [31] = "MATCH_MAPPING",
	[32] = "MATCH_SEQUENCE", [33] = "MATCH_KEYS", [34] = "EXTENDED_ARG_QUICK",
	[35] = "PUSH_EXC_INFO", [36] = "CHECK_EXC_MATCH", [37] = "CHECK_EG_MATCH",
	[38] = "JUMP_BACKWARD_QUICK", [39] = "LOAD_ATTR_ADAPTIVE",
	[40] = "LOAD_ATTR_INSTANCE_VALUE", [41] = "LOAD_ATTR_MODULE", [42] = "LOAD_ATTR_SLOT",
	[43] = "LOAD_ATTR_WITH_HINT", [44] = "LOAD_CONST__LOAD_FAST",
	[45] = "LOAD_FAST__LOAD_CONST", [46] = "LOAD_FAST__LOAD_FAST",
	[47] = "LOAD_GLOBAL_ADAPTIVE", [48] = "LOAD_GLOBAL_BUILTIN", [49] = "WITH_EXCEPT_START",
	[50] = "GET_AITER", [51] = "GET_ANEXT", [52] = "BEFORE_ASYNC_WITH", [53] = "BEFORE_WITH",
	[54] = "END_ASYNC_FOR", [55] = "LOAD_GLOBAL_MODULE", [56] = "LOAD_METHOD_ADAPTIVE",
	[57] = "LOAD_METHOD_CLASS", [58] = "LOAD_METHOD_MODULE", [59] = "LOAD_METHOD_NO_DICT",
	[60] = "STORE_SUBSCR", [61] = "DELETE_SUBSCR", [62] = "LOAD_METHOD_WITH_DICT",
	[63] = "LOAD_METHOD_WITH_VALUES", [64] = "PRECALL_ADAPTIVE", [65] = "PRECALL_BOUND_METHOD",
	[66] = "PRECALL_BUILTIN_CLASS", [67] = "PRECALL_BUILTIN_FAST_WITH_KEYWORDS",
	[68] = "GET_ITER", [69] = "GET_YIELD_FROM_ITER", [70] = "PRINT_EXPR",
	[71] = "LOAD_BUILD_CLASS", [72] = "PRECALL_METHOD_DESCRIPTOR_FAST_WITH_KEYWORDS",
	[73] = "PRECALL_NO_KW_BUILTIN_FAST", [74] = "LOAD_ASSERTION_ERROR",
	[75] = "RETURN_GENERATOR", [76] = "PRECALL_NO_KW_BUILTIN_O",
	[77] = "PRECALL_NO_KW_ISINSTANCE", [78] = "PRECALL_NO_KW_LEN",
	[79] = "PRECALL_NO_KW_LIST_APPEND", [80] = "PRECALL_NO_KW_METHOD_DESCRIPTOR_FAST",
	[81] = "PRECALL_NO_KW_METHOD_DESCRIPTOR_NOARGS", [82] = "LIST_TO_TUPLE",
	[83] = "RETURN_VALUE", [84] = "IMPORT_STAR", [85] = "SETUP_ANNOTATIONS",
	[86] = "YIELD_VALUE", [87] = "ASYNC_GEN_WRAP", [88] = "PREP_RERAISE_STAR",
	[89] = "POP_EXCEPT", [90] = "STORE_NAME", [91] = "DELETE_NAME", [92] = "UNPACK_SEQUENCE",
	[93] = "FOR_ITER", [94] = "UNPACK_EX", [95] = "STORE_ATTR", [96] = "DELETE_ATTR",
	[97] = "STORE_GLOBAL", [98] = "DELETE_GLOBAL", [99] = "SWAP", [100] = "LOAD_CONST",
	[101] = "LOAD_NAME", [102] = "BUILD_TUPLE", [103] = "BUILD_LIST", [104] = "BUILD_SET",
	[105] = "BUILD_MAP", [106] = "LOAD_ATTR", [107] = "COMPARE_OP", [108] = "IMPORT_NAME",
	[109] = "IMPORT_FROM", [110] = "JUMP_FORWARD", [111] = "JUMP_IF_FALSE_OR_POP",
	[112] = "JUMP_IF_TRUE_OR_POP", [113] = "PRECALL_NO_KW_METHOD_DESCRIPTOR_O",
	[114] = "POP_JUMP_FORWARD_IF_FALSE", [115] = "POP_JUMP_FORWARD_IF_TRUE",
	[116] = "LOAD_GLOBAL", [117] = "IS_OP", [118] = "CONTAINS_OP", [119] = "RERAISE",
	[120] = "COPY", [121] = "PRECALL_NO_KW_STR_1", [122] = "BINARY_OP", [123] = "SEND",
	[124] = "LOAD_FAST", [125] = "STORE_FAST", [126] = "DELETE_FAST",
	[127] = "PRECALL_NO_KW_TUPLE_1", [128] = "POP_JUMP_FORWARD_IF_NOT_NONE",
	[129] = "POP_JUMP_FORWARD_IF_NONE", [130] = "RAISE_VARARGS", [131] = "GET_AWAITABLE",
	[132] = "MAKE_FUNCTION", [133] = "BUILD_SLICE", [134] = "JUMP_BACKWARD_NO_INTERRUPT",
	[135] = "MAKE_CELL", [136] = "LOAD_CLOSURE", [137] = "LOAD_DEREF", [138] = "STORE_DEREF",
	[139] = "DELETE_DEREF", [140] = "JUMP_BACKWARD", [141] = "PRECALL_NO_KW_TYPE_1",
	[142] = "CALL_FUNCTION_EX", [143] = "PRECALL_PYFUNC", [144] = "EXTENDED_ARG",
	[145] = "LIST_APPEND", [146] = "SET_ADD", [147] = "MAP_ADD", [148] = "LOAD_CLASSDEREF",
	[149] = "COPY_FREE_VARS", [150] = "RESUME_QUICK", [151] = "RESUME", [152] = "MATCH_CLASS",
	[153] = "STORE_ATTR_ADAPTIVE", [154] = "STORE_ATTR_INSTANCE_VALUE", [155] = "FORMAT_VALUE",
	[156] = "BUILD_CONST_KEY_MAP", [157] = "BUILD_STRING", [158] = "STORE_ATTR_SLOT",
	[159] = "STORE_ATTR_WITH_HINT", [160] = "LOAD_METHOD", [161] = "STORE_FAST__LOAD_FAST",
	[162] = "LIST_EXTEND", [163] = "SET_UPDATE", [164] = "DICT_MERGE", [165] = "DICT_UPDATE",
	[166] = "PRECALL", [167] = "STORE_FAST__STORE_FAST", [168] = "STORE_SUBSCR_ADAPTIVE",
	[169] = "STORE_SUBSCR_DICT", [170] = "STORE_SUBSCR_LIST_INT", [171] = "CALL",
	[172] = "KW_NAMES", [173] = "POP_JUMP_BACKWARD_IF_NOT_NONE",
	[174] = "POP_JUMP_BACKWARD_IF_NONE", [175] = "POP_JUMP_BACKWARD_IF_FALSE",
	[176] = "POP_JUMP_BACKWARD_IF_TRUE", [177] = "UNPACK_SEQUENCE_ADAPTIVE",
	[178] = "UNPACK_SEQUENCE_LIST", [179] = "UNPACK_SEQUENCE_TUPLE",
	[180] = "UNPACK_SEQUENCE_TWO_TUPLE", [255] = "DO_TRACING",
};

static const u8 units_3_11[NR_OPCODES] = {
	1, 1, 1, 2, 2, 2, 2, 2, 2, 1, 1, 1, 1, 2, 2, 1, 2, 5, 5, 5, 5, 5, 5, 5, 5, 5, 3, 3, 3, 3, 1,
	1, 1, 1, 1, 1, 1, 1, 1, 5, 5, 5, 5, 5, 1, 1, 1, 6, 6, 1, 1, 1, 1, 1, 1, 6, 11, 11, 11, 11,
	2, 1, 11, 11, 2, 2, 2, 2, 1, 1, 1, 1, 2, 2, 1, 1, 2, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1,
	1, 1, 2, 1, 1, 5, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 5, 3, 1, 1, 1, 1, 1, 2, 1, 1, 6, 1, 1, 1, 1,
	2, 2, 1, 1, 1, 1, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 1, 2, 1, 1, 1, 1, 1, 1, 1, 1,
	1, 5, 5, 1, 1, 1, 5, 5, 11, 1, 1, 1, 1, 1, 2, 1, 2, 2, 2, 5, 1, 1, 1, 1, 1, 2, 2, 2, 2, 1,
	1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
	1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
	1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
};

static const struct build build_3_11 = {
	.major = 3, .minor = 11, .base = &build_3_10, .changes = changes_3_11,
	.opcodes = opcodes_3_11, .units = units_3_11,
};

/* From the headers of 3.11.17. */
static const struct setting changes_3_11_trace_refs[] = {
	SET(layout.builtin_definition, 32), SET(layout.builtin_module, 48),
	SET(layout.builtin_self, 40), SET(layout.bytes_data, 48), SET(layout.bytes_size, 32),
	SET(layout.code_bytecode, 200), SET(layout.code_file, 128), SET(layout.code_first_line, 88),
	SET(layout.code_first_traceable, 184), SET(layout.code_flags, 64),
	SET(layout.code_frame_words, 84), SET(layout.code_line_table, 152),
	SET(layout.code_local_words, 92), SET(layout.code_name, 144), SET(layout.dict_keys, 48),
	SET(layout.generator_frame, 96), SET(layout.generator_state, 91),
	SET(layout.method_definition, 56), SET(layout.method_type, 32), SET(layout.object_type, 24),
	SET(layout.str_ascii_data, 64), SET(layout.str_compact_data, 88),
	SET(layout.str_length, 32), SET(layout.str_state, 48), SET(layout.type_base, 272),
	SET(layout.type_flags, 184), SET(layout.type_methods, 248), SET(layout.type_name, 40),
	SET(offsets.code_args, 72), SET(offsets.code_constants, 40),
	SET(offsets.code_keyword_args, 80), SET(offsets.code_local_kinds, 120),
	SET(offsets.code_local_names, 112), SET(offsets.dict_values, 56),
	SET(offsets.float_value, 32), SET(offsets.function_closure, 88),
	SET(offsets.function_code, 64), SET(offsets.function_globals, 32),
	SET(offsets.int_digits, 40), SET(offsets.object_size, 32), SET(offsets.sequence_length, 32),
	SET(offsets.task_name, 160), SET(offsets.tuple_items, 40), SET(offsets.type_basic_size, 48),
	SET(offsets.type_call, 144), SET(offsets.type_dict, 280),
	SET(offsets.type_dict_offset, 304), SET(offsets.type_shared_keys, 888), END,
};

static const struct build build_3_11_trace_refs = {
	.major = 3, .minor = 11, .trace_refs = true, .base = &build_3_11,
	.changes = changes_3_11_trace_refs, .opcodes = opcodes_3_11, .units = units_3_11,
};

/* From the headers of 3.12.15. */
static const struct setting changes_3_12[] = {
	SET(layout.cframe_frame, 0), SET(layout.code_bytecode, 192),
	SET(layout.code_first_line, 68), SET(layout.code_first_traceable, 176),
	SET(layout.code_frame_words, 76), SET(layout.code_local_words, ABSENT),
	SET(layout.exception_traceback, 40), SET(layout.frame_code, 0),
	SET(layout.frame_function, 16), SET(layout.frame_globals, 24),
	SET(layout.frame_is_entry, ABSENT), SET(layout.frame_owner, 70),
	SET(layout.frame_previous, 8), SET(layout.generator_frame, 72),
	SET(layout.generator_state, 67), SET(layout.gil_locked, 16), SET(layout.gil_size, 208),
	SET(layout.interp_gc, 112), SET(layout.interp_gil, 384), SET(layout.interp_threads, 72),
	SET(layout.owner_first_shim, 3), SET(layout.status_active, 16),
	SET(layout.str_ascii_data, 40), SET(layout.str_compact_data, 56),
	SET(layout.tstate_context_version, 216), SET(layout.tstate_stack_top, 240),
	SET(layout.tstate_status, 24), SET(layout.tstate_thread_id, 136),
	SET(layout.tstate_traceback, ABSENT), SET(offsets.code_args, 52),
	SET(offsets.code_keyword_args, 60), SET(offsets.gil_holder, 8), SET(offsets.int_tag, 16),
	SET(offsets.interp_id, 8), SET(offsets.interp_modules, 944),
	SET(offsets.runtime_tstate_current, ABSENT), SET(offsets.tstate_dict, 112),
	SET(offsets.tstate_native_id, 144), SET(offsets.type_shared_keys, 880),
	SET(offsets.values_form, VALUES_TAGGED), END,
};

static const char *const opcodes_3_12[NR_OPCODES] = {
	[0] = "CACHE", [1] = "POP_TOP", [2] = "PUSH_NULL", [3] = "INTERPRETER_EXIT",
	[4] = "END_FOR", [5] = "END_SEND", [6] = "BINARY_OP_ADD_FLOAT", [7] = "BINARY_OP_ADD_INT",
	[8] = "BINARY_OP_ADD_UNICODE", [9] = "NOP", [10] = "BINARY_OP_INPLACE_ADD_UNICODE",
	[11] = "UNARY_NEGATIVE", [12] = "UNARY_NOT", [13] = "BINARY_OP_MULTIPLY_FLOAT",
	[14] = "BINARY_OP_MULTIPLY_INT", [15] = "UNARY_INVERT", [16] = "BINARY_OP_SUBTRACT_FLOAT",
	[17] = "RESERVED", [18] = "BINARY_OP_SUBTRACT_INT", [19] = "BINARY_SUBSCR_DICT",
	[20] = "BINARY_SUBSCR_GETITEM", [21] = "BINARY_SUBSCR_LIST_INT",
	[22] = "BINARY_SUBSCR_TUPLE_INT", [23] = "CALL_PY_EXACT_ARGS",
	[24] = "CALL_PY_WITH_DEFAULTS", [25] = "BINARY_SUBSCR", [26] = "BINARY_SLICE",
	[27] = "STORE_SLICE", [28] = "CALL_BOUND_METHOD_EXACT_ARGS", [29] = "CALL_BUILTIN_CLASS",
	[30] = "GET_LEN", [31] = "MATCH_MAPPING", [32] = "MATCH_SEQUENCE", [33] = "MATCH_KEYS",
	[34] = "CALL_BUILTIN_FAST_WITH_KEYWORDS", [35] = "PUSH_EXC_INFO", [36] = "CHECK_EXC_MATCH",
	[37] = "CHECK_EG_MATCH", [38] = "CALL_METHOD_DESCRIPTOR_FAST_WITH_KEYWORDS",
	[39] = "CALL_NO_KW_BUILTIN_FAST", [40] = "CALL_NO_KW_BUILTIN_O",
	[41] = "CALL_NO_KW_ISINSTANCE", [42] = "CALL_NO_KW_LEN", [43] = "CALL_NO_KW_LIST_APPEND",
	[44] = "CALL_NO_KW_METHOD_DESCRIPTOR_FAST", [45] = "CALL_NO_KW_METHOD_DESCRIPTOR_NOARGS",
	[46] = "CALL_NO_KW_METHOD_DESCRIPTOR_O", [47] = "CALL_NO_KW_STR_1",
	[48] = "CALL_NO_KW_TUPLE_1", [49] = "WITH_EXCEPT_START", [50] = "GET_AITER",
	[51] = "GET_ANEXT", [52] = "BEFORE_ASYNC_WITH", [53] = "BEFORE_WITH",
	[54] = "END_ASYNC_FOR", [55] = "CLEANUP_THROW", [56] = "CALL_NO_KW_TYPE_1",
	[57] = "COMPARE_OP_FLOAT", [58] = "COMPARE_OP_INT", [59] = "COMPARE_OP_STR",
	[60] = "STORE_SUBSCR", [61] = "DELETE_SUBSCR", [62] = "FOR_ITER_LIST",
	[63] = "FOR_ITER_TUPLE", [64] = "FOR_ITER_RANGE", [65] = "FOR_ITER_GEN",
	[66] = "LOAD_SUPER_ATTR_ATTR", [67] = "LOAD_SUPER_ATTR_METHOD", [68] = "GET_ITER",
	[69] = "GET_YIELD_FROM_ITER", [70] = "LOAD_ATTR_CLASS", [71] = "LOAD_BUILD_CLASS",
	[72] = "LOAD_ATTR_GETATTRIBUTE_OVERRIDDEN", [73] = "LOAD_ATTR_INSTANCE_VALUE",
	[74] = "LOAD_ASSERTION_ERROR", [75] = "RETURN_GENERATOR", [76] = "LOAD_ATTR_MODULE",
	[77] = "LOAD_ATTR_PROPERTY", [78] = "LOAD_ATTR_SLOT", [79] = "LOAD_ATTR_WITH_HINT",
	[80] = "LOAD_ATTR_METHOD_LAZY_DICT", [81] = "LOAD_ATTR_METHOD_NO_DICT",
	[82] = "LOAD_ATTR_METHOD_WITH_VALUES", [83] = "RETURN_VALUE",
	[84] = "LOAD_CONST__LOAD_FAST", [85] = "SETUP_ANNOTATIONS", [86] = "LOAD_FAST__LOAD_CONST",
	[87] = "LOAD_LOCALS", [88] = "LOAD_FAST__LOAD_FAST", [89] = "POP_EXCEPT",
	[90] = "STORE_NAME", [91] = "DELETE_NAME", [92] = "UNPACK_SEQUENCE", [93] = "FOR_ITER",
	[94] = "UNPACK_EX", [95] = "STORE_ATTR", [96] = "DELETE_ATTR", [97] = "STORE_GLOBAL",
	[98] = "DELETE_GLOBAL", [99] = "SWAP", [100] = "LOAD_CONST", [101] = "LOAD_NAME",
	[102] = "BUILD_TUPLE", [103] = "BUILD_LIST", [104] = "BUILD_SET", [105] = "BUILD_MAP",
	[106] = "LOAD_ATTR", [107] = "COMPARE_OP", [108] = "IMPORT_NAME", [109] = "IMPORT_FROM",
	[110] = "JUMP_FORWARD", [111] = "LOAD_GLOBAL_BUILTIN", [112] = "LOAD_GLOBAL_MODULE",
	[113] = "STORE_ATTR_INSTANCE_VALUE", [114] = "POP_JUMP_IF_FALSE",
	[115] = "POP_JUMP_IF_TRUE", [116] = "LOAD_GLOBAL", [117] = "IS_OP", [118] = "CONTAINS_OP",
	[119] = "RERAISE", [120] = "COPY", [121] = "RETURN_CONST", [122] = "BINARY_OP",
	[123] = "SEND", [124] = "LOAD_FAST", [125] = "STORE_FAST", [126] = "DELETE_FAST",
	[127] = "LOAD_FAST_CHECK", [128] = "POP_JUMP_IF_NOT_NONE", [129] = "POP_JUMP_IF_NONE",
	[130] = "RAISE_VARARGS", [131] = "GET_AWAITABLE", [132] = "MAKE_FUNCTION",
	[133] = "BUILD_SLICE", [134] = "JUMP_BACKWARD_NO_INTERRUPT", [135] = "MAKE_CELL",
	[136] = "LOAD_CLOSURE", [137] = "LOAD_DEREF", [138] = "STORE_DEREF", [139] = "DELETE_DEREF",
	[140] = "JUMP_BACKWARD", [141] = "LOAD_SUPER_ATTR", [142] = "CALL_FUNCTION_EX",
	[143] = "LOAD_FAST_AND_CLEAR", [144] = "EXTENDED_ARG", [145] = "LIST_APPEND",
	[146] = "SET_ADD", [147] = "MAP_ADD", [148] = "STORE_ATTR_SLOT", [149] = "COPY_FREE_VARS",
	[150] = "YIELD_VALUE", [151] = "RESUME", [152] = "MATCH_CLASS",
	[153] = "STORE_ATTR_WITH_HINT", [154] = "STORE_FAST__LOAD_FAST", [155] = "FORMAT_VALUE",
	[156] = "BUILD_CONST_KEY_MAP", [157] = "BUILD_STRING", [158] = "STORE_FAST__STORE_FAST",
	[159] = "STORE_SUBSCR_DICT", [160] = "STORE_SUBSCR_LIST_INT",
	[161] = "UNPACK_SEQUENCE_LIST", [162] = "LIST_EXTEND", [163] = "SET_UPDATE",
	[164] = "DICT_MERGE", [165] = "DICT_UPDATE", [166] = "UNPACK_SEQUENCE_TUPLE",
	[167] = "UNPACK_SEQUENCE_TWO_TUPLE", [168] = "SEND_GEN", [171] = "CALL", [172] = "KW_NAMES",
	[173] = "CALL_INTRINSIC_1", [174] = "CALL_INTRINSIC_2", [175] = "LOAD_FROM_DICT_OR_GLOBALS",
	[176] = "LOAD_FROM_DICT_OR_DEREF", [237] = "INSTRUMENTED_LOAD_SUPER_ATTR",
	[238] = "INSTRUMENTED_POP_JUMP_IF_NONE", [239] = "INSTRUMENTED_POP_JUMP_IF_NOT_NONE",
	[240] = "INSTRUMENTED_RESUME", [241] = "INSTRUMENTED_CALL",
	[242] = "INSTRUMENTED_RETURN_VALUE", [243] = "INSTRUMENTED_YIELD_VALUE",
	[244] = "INSTRUMENTED_CALL_FUNCTION_EX", [245] = "INSTRUMENTED_JUMP_FORWARD",
	[246] = "INSTRUMENTED_JUMP_BACKWARD", [247] = "INSTRUMENTED_RETURN_CONST",
	[248] = "INSTRUMENTED_FOR_ITER", [249] = "INSTRUMENTED_POP_JUMP_IF_FALSE",
	[250] = "INSTRUMENTED_POP_JUMP_IF_TRUE", [251] = "INSTRUMENTED_END_FOR",
	[252] = "INSTRUMENTED_END_SEND", [253] = "INSTRUMENTED_INSTRUCTION",
	[254] = "INSTRUMENTED_LINE",
};

static const u8 units_3_12[NR_OPCODES] = {
	1, 1, 1, 1, 1, 1, 2, 2, 2, 1, 2, 1, 1, 2, 2, 1, 2, 1, 2, 2, 2, 2, 2, 4, 4, 2, 1, 1, 4, 4, 1,
	1, 1, 1, 4, 1, 1, 1, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 1, 1, 1, 1, 1, 1, 1, 4, 2, 2, 2, 2, 1,
	2, 2, 2, 2, 2, 2, 1, 1, 10, 1, 10, 10, 1, 1, 10, 10, 10, 10, 10, 10, 10, 1, 1, 1, 1, 1, 1,
	1, 1, 1, 2, 2, 1, 5, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 10, 2, 1, 1, 1, 5, 5, 5, 1, 1, 5, 1, 1,
	1, 1, 1, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 1, 1, 1, 1, 1, 1, 5, 1,
	1, 1, 1, 5, 1, 1, 1, 1, 1, 2, 2, 2, 1, 1, 1, 1, 2, 2, 2, 1, 1, 4, 1, 1, 1, 1, 1, 1, 1, 1, 1,
	1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
	1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 1, 1, 1, 4, 1,
	1, 1, 1, 1, 1, 2, 1, 1, 1, 1, 1, 1, 1,
};

static const struct build build_3_12 = {
	.major = 3, .minor = 12, .base = &build_3_11, .changes = changes_3_12,
	.opcodes = opcodes_3_12, .units = units_3_12,
};

/* From the headers of 3.12.15. */
static const struct setting changes_3_12_trace_refs[] = {
	SET(layout.cframe_frame, 0), SET(layout.code_bytecode, 208),
	SET(layout.code_first_line, 84), SET(layout.code_first_traceable, 192),
	SET(layout.code_frame_words, 92), SET(layout.code_local_words, ABSENT),
	SET(layout.exception_traceback, 56), SET(layout.frame_code, 0),
	SET(layout.frame_function, 16), SET(layout.frame_globals, 24),
	SET(layout.frame_is_entry, ABSENT), SET(layout.frame_owner, 70),
	SET(layout.frame_previous, 8), SET(layout.generator_frame, 88),
	SET(layout.generator_state, 83), SET(layout.gil_locked, 16), SET(layout.gil_size, 208),
	SET(layout.interp_gc, 112), SET(layout.interp_gil, 384), SET(layout.interp_threads, 72),
	SET(layout.owner_first_shim, 3), SET(layout.status_active, 16),
	SET(layout.str_ascii_data, 56), SET(layout.str_compact_data, 72),
	SET(layout.tstate_context_version, 216), SET(layout.tstate_stack_top, 240),
	SET(layout.tstate_status, 24), SET(layout.tstate_thread_id, 136),
	SET(layout.tstate_traceback, ABSENT), SET(offsets.code_args, 68),
	SET(offsets.code_keyword_args, 76), SET(offsets.gil_holder, 8), SET(offsets.int_tag, 32),
	SET(offsets.interp_id, 8), SET(offsets.interp_modules, 944),
	SET(offsets.runtime_tstate_current, ABSENT), SET(offsets.tstate_dict, 112),
	SET(offsets.tstate_native_id, 144), SET(offsets.type_shared_keys, 896),
	SET(offsets.values_form, VALUES_TAGGED), END,
};

static const struct build build_3_12_trace_refs = {
	.major = 3, .minor = 12, .trace_refs = true, .base = &build_3_11_trace_refs,
	.changes = changes_3_12_trace_refs, .opcodes = opcodes_3_12, .units = units_3_12,
};

/* From the headers of 3.13.16. */
static const struct setting changes_3_13[] = {
	SET(layout.cframe_frame, ABSENT), SET(layout.code_bytecode, 200),
	SET(layout.code_first_traceable, 184), SET(layout.interp_gc, 7400),
	SET(layout.interp_gil, 16), SET(layout.interp_next, 7264), SET(layout.interp_threads, 7344),
	SET(layout.tstate_exception, 112), SET(layout.tstate_frame, 72),
	SET(layout.tstate_status, 32), SET(layout.tstate_thread_id, 152),
	SET(offsets.flag_inline_values, 4), SET(offsets.interp_id, 7272),
	SET(offsets.interp_modules, 7656), SET(offsets.interp_optimizer, 193104),
	SET(offsets.runtime_interp_head, 632), SET(offsets.task_name, 128),
	SET(offsets.tstate_dict, 128), SET(offsets.tstate_native_id, 160),
	SET(offsets.tstate_running_loop, 312), SET(offsets.tstate_size, 312),
	SET(offsets.values_form, VALUES_INLINE), SET(offsets.values_items, 8),
	SET(offsets.values_valid, 3), END,
};

static const struct setting published_3_13[] = {
	SET(offsets.runtime_interp_head, 40), SET(offsets.interp_id, 56),
	SET(layout.interp_next, 64), SET(layout.interp_threads, 72),
	SET(offsets.interp_modules, 88), SET(layout.interp_gil, 112), SET(layout.interp_gc, 80),
	SET(layout.gc_collecting, 576), SET(layout.tstate_interp, 176),
	SET(offsets.tstate_size, 152), SET(layout.tstate_next, 168), SET(layout.tstate_frame, 184),
	SET(layout.tstate_thread_id, 192), SET(offsets.tstate_native_id, 200),
	SET(layout.tstate_status, 216), SET(layout.frame_previous, 232),
	SET(layout.frame_code, 240), SET(layout.frame_instr, 248), SET(layout.frame_owner, 264),
	SET(layout.frame_locals, 256), SET(layout.code_file, 280), SET(layout.code_name, 296),
	SET(layout.code_line_table, 304), SET(layout.code_first_line, 312),
	SET(layout.code_bytecode, 344), SET(layout.object_type, 360), SET(layout.type_name, 376),
	SET(layout.dict_keys, 456), SET(layout.str_ascii_data, 560), END,
};

static const char *const opcodes_3_13[NR_OPCODES] = {
	[0] = "CACHE", [1] = "BEFORE_ASYNC_WITH", [2] = "BEFORE_WITH",
	[3] = "BINARY_OP_INPLACE_ADD_UNICODE", [4] = "BINARY_SLICE", [5] = "BINARY_SUBSCR",
	[6] = "CHECK_EG_MATCH", [7] = "CHECK_EXC_MATCH", [8] = "CLEANUP_THROW",
	[9] = "DELETE_SUBSCR", [10] = "END_ASYNC_FOR", [11] = "END_FOR", [12] = "END_SEND",
	[13] = "EXIT_INIT_CHECK", [14] = "FORMAT_SIMPLE", [15] = "FORMAT_WITH_SPEC",
	[16] = "GET_AITER", [17] = "RESERVED", [18] = "GET_ANEXT", [19] = "GET_ITER",
	[20] = "GET_LEN", [21] = "GET_YIELD_FROM_ITER", [22] = "INTERPRETER_EXIT",
	[23] = "LOAD_ASSERTION_ERROR", [24] = "LOAD_BUILD_CLASS", [25] = "LOAD_LOCALS",
	[26] = "MAKE_FUNCTION", [27] = "MATCH_KEYS", [28] = "MATCH_MAPPING",
	[29] = "MATCH_SEQUENCE", [30] = "NOP", [31] = "POP_EXCEPT", [32] = "POP_TOP",
	[33] = "PUSH_EXC_INFO", [34] = "PUSH_NULL", [35] = "RETURN_GENERATOR",
	[36] = "RETURN_VALUE", [37] = "SETUP_ANNOTATIONS", [38] = "STORE_SLICE",
	[39] = "STORE_SUBSCR", [40] = "TO_BOOL", [41] = "UNARY_INVERT", [42] = "UNARY_NEGATIVE",
	[43] = "UNARY_NOT", [44] = "WITH_EXCEPT_START", [45] = "BINARY_OP",
	[46] = "BUILD_CONST_KEY_MAP", [47] = "BUILD_LIST", [48] = "BUILD_MAP", [49] = "BUILD_SET",
	[50] = "BUILD_SLICE", [51] = "BUILD_STRING", [52] = "BUILD_TUPLE", [53] = "CALL",
	[54] = "CALL_FUNCTION_EX", [55] = "CALL_INTRINSIC_1", [56] = "CALL_INTRINSIC_2",
	[57] = "CALL_KW", [58] = "COMPARE_OP", [59] = "CONTAINS_OP", [60] = "CONVERT_VALUE",
	[61] = "COPY", [62] = "COPY_FREE_VARS", [63] = "DELETE_ATTR", [64] = "DELETE_DEREF",
	[65] = "DELETE_FAST", [66] = "DELETE_GLOBAL", [67] = "DELETE_NAME", [68] = "DICT_MERGE",
	[69] = "DICT_UPDATE", [70] = "ENTER_EXECUTOR", [71] = "EXTENDED_ARG", [72] = "FOR_ITER",
	[73] = "GET_AWAITABLE", [74] = "IMPORT_FROM", [75] = "IMPORT_NAME", [76] = "IS_OP",
	[77] = "JUMP_BACKWARD", [78] = "JUMP_BACKWARD_NO_INTERRUPT", [79] = "JUMP_FORWARD",
	[80] = "LIST_APPEND", [81] = "LIST_EXTEND", [82] = "LOAD_ATTR", [83] = "LOAD_CONST",
	[84] = "LOAD_DEREF", [85] = "LOAD_FAST", [86] = "LOAD_FAST_AND_CLEAR",
	[87] = "LOAD_FAST_CHECK", [88] = "LOAD_FAST_LOAD_FAST", [89] = "LOAD_FROM_DICT_OR_DEREF",
	[90] = "LOAD_FROM_DICT_OR_GLOBALS", [91] = "LOAD_GLOBAL", [92] = "LOAD_NAME",
	[93] = "LOAD_SUPER_ATTR", [94] = "MAKE_CELL", [95] = "MAP_ADD", [96] = "MATCH_CLASS",
	[97] = "POP_JUMP_IF_FALSE", [98] = "POP_JUMP_IF_NONE", [99] = "POP_JUMP_IF_NOT_NONE",
	[100] = "POP_JUMP_IF_TRUE", [101] = "RAISE_VARARGS", [102] = "RERAISE",
	[103] = "RETURN_CONST", [104] = "SEND", [105] = "SET_ADD", [106] = "SET_FUNCTION_ATTRIBUTE",
	[107] = "SET_UPDATE", [108] = "STORE_ATTR", [109] = "STORE_DEREF", [110] = "STORE_FAST",
	[111] = "STORE_FAST_LOAD_FAST", [112] = "STORE_FAST_STORE_FAST", [113] = "STORE_GLOBAL",
	[114] = "STORE_NAME", [115] = "SWAP", [116] = "UNPACK_EX", [117] = "UNPACK_SEQUENCE",
	[118] = "YIELD_VALUE", [149] = "RESUME", [150] = "BINARY_OP_ADD_FLOAT",
	[151] = "BINARY_OP_ADD_INT", [152] = "BINARY_OP_ADD_UNICODE",
	[153] = "BINARY_OP_MULTIPLY_FLOAT", [154] = "BINARY_OP_MULTIPLY_INT",
	[155] = "BINARY_OP_SUBTRACT_FLOAT", [156] = "BINARY_OP_SUBTRACT_INT",
	[157] = "BINARY_SUBSCR_DICT", [158] = "BINARY_SUBSCR_GETITEM",
	[159] = "BINARY_SUBSCR_LIST_INT", [160] = "BINARY_SUBSCR_STR_INT",
	[161] = "BINARY_SUBSCR_TUPLE_INT", [162] = "CALL_ALLOC_AND_ENTER_INIT",
	[163] = "CALL_BOUND_METHOD_EXACT_ARGS", [164] = "CALL_BOUND_METHOD_GENERAL",
	[165] = "CALL_BUILTIN_CLASS", [166] = "CALL_BUILTIN_FAST",
	[167] = "CALL_BUILTIN_FAST_WITH_KEYWORDS", [168] = "CALL_BUILTIN_O",
	[169] = "CALL_ISINSTANCE", [170] = "CALL_LEN", [171] = "CALL_LIST_APPEND",
	[172] = "CALL_METHOD_DESCRIPTOR_FAST", [173] = "CALL_METHOD_DESCRIPTOR_FAST_WITH_KEYWORDS",
	[174] = "CALL_METHOD_DESCRIPTOR_NOARGS", [175] = "CALL_METHOD_DESCRIPTOR_O",
	[176] = "CALL_NON_PY_GENERAL", [177] = "CALL_PY_EXACT_ARGS", [178] = "CALL_PY_GENERAL",
	[179] = "CALL_STR_1", [180] = "CALL_TUPLE_1", [181] = "CALL_TYPE_1",
	[182] = "COMPARE_OP_FLOAT", [183] = "COMPARE_OP_INT", [184] = "COMPARE_OP_STR",
	[185] = "CONTAINS_OP_DICT", [186] = "CONTAINS_OP_SET", [187] = "FOR_ITER_GEN",
	[188] = "FOR_ITER_LIST", [189] = "FOR_ITER_RANGE", [190] = "FOR_ITER_TUPLE",
	[191] = "LOAD_ATTR_CLASS", [192] = "LOAD_ATTR_GETATTRIBUTE_OVERRIDDEN",
	[193] = "LOAD_ATTR_INSTANCE_VALUE", [194] = "LOAD_ATTR_METHOD_LAZY_DICT",
	[195] = "LOAD_ATTR_METHOD_NO_DICT", [196] = "LOAD_ATTR_METHOD_WITH_VALUES",
	[197] = "LOAD_ATTR_MODULE", [198] = "LOAD_ATTR_NONDESCRIPTOR_NO_DICT",
	[199] = "LOAD_ATTR_NONDESCRIPTOR_WITH_VALUES", [200] = "LOAD_ATTR_PROPERTY",
	[201] = "LOAD_ATTR_SLOT", [202] = "LOAD_ATTR_WITH_HINT", [203] = "LOAD_GLOBAL_BUILTIN",
	[204] = "LOAD_GLOBAL_MODULE", [205] = "LOAD_SUPER_ATTR_ATTR",
	[206] = "LOAD_SUPER_ATTR_METHOD", [207] = "RESUME_CHECK", [208] = "SEND_GEN",
	[209] = "STORE_ATTR_INSTANCE_VALUE", [210] = "STORE_ATTR_SLOT",
	[211] = "STORE_ATTR_WITH_HINT", [212] = "STORE_SUBSCR_DICT",
	[213] = "STORE_SUBSCR_LIST_INT", [214] = "TO_BOOL_ALWAYS_TRUE", [215] = "TO_BOOL_BOOL",
	[216] = "TO_BOOL_INT", [217] = "TO_BOOL_LIST", [218] = "TO_BOOL_NONE",
	[219] = "TO_BOOL_STR", [220] = "UNPACK_SEQUENCE_LIST", [221] = "UNPACK_SEQUENCE_TUPLE",
	[222] = "UNPACK_SEQUENCE_TWO_TUPLE", [236] = "INSTRUMENTED_RESUME",
	[237] = "INSTRUMENTED_END_FOR", [238] = "INSTRUMENTED_END_SEND",
	[239] = "INSTRUMENTED_RETURN_VALUE", [240] = "INSTRUMENTED_RETURN_CONST",
	[241] = "INSTRUMENTED_YIELD_VALUE", [242] = "INSTRUMENTED_LOAD_SUPER_ATTR",
	[243] = "INSTRUMENTED_FOR_ITER", [244] = "INSTRUMENTED_CALL",
	[245] = "INSTRUMENTED_CALL_KW", [246] = "INSTRUMENTED_CALL_FUNCTION_EX",
	[247] = "INSTRUMENTED_INSTRUCTION", [248] = "INSTRUMENTED_JUMP_FORWARD",
	[249] = "INSTRUMENTED_JUMP_BACKWARD", [250] = "INSTRUMENTED_POP_JUMP_IF_TRUE",
	[251] = "INSTRUMENTED_POP_JUMP_IF_FALSE", [252] = "INSTRUMENTED_POP_JUMP_IF_NONE",
	[253] = "INSTRUMENTED_POP_JUMP_IF_NOT_NONE", [254] = "INSTRUMENTED_LINE",
};

static const u8 units_3_13[NR_OPCODES] = {
	1, 1, 1, 2, 1, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
	1, 1, 1, 1, 1, 1, 1, 1, 2, 4, 1, 1, 1, 1, 2, 1, 1, 1, 1, 1, 1, 1, 4, 1, 1, 1, 1, 2, 2, 1, 1,
	1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 1, 1, 1, 1, 2, 1, 1, 1, 1, 10, 1, 1, 1, 1, 1, 1, 1, 1, 5,
	1, 2, 1, 1, 1, 2, 2, 2, 2, 1, 1, 1, 2, 1, 1, 1, 5, 1, 1, 1, 1, 1, 1, 1, 1, 2, 1, 1, 1, 1, 1,
	1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2,
	2, 2, 2, 2, 2, 2, 2, 2, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 2, 2, 2,
	2, 2, 2, 2, 2, 2, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 5, 5, 2, 2, 1, 2, 5, 5, 5,
	2, 2, 4, 4, 4, 4, 4, 4, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2,
	2, 4, 1, 1, 1, 1, 2, 2, 2, 2, 2, 1, 1,
};

static const struct build build_3_13 = {
	.major = 3, .minor = 13, .base = &build_3_12, .changes = changes_3_13,
	.published = published_3_13, .opcodes = opcodes_3_13, .units = units_3_13,
};

/* From the headers of 3.13.13. */
static const struct setting changes_3_13t[] = {
	SET(layout.cframe_frame, ABSENT), SET(layout.code_bytecode, 216),
	SET(layout.code_first_traceable, 200), SET(layout.gil_locked, 24),
	SET(layout.gil_size, 216), SET(layout.interp_gc, 7400), SET(layout.interp_gil, 16),
	SET(layout.interp_next, 7264), SET(layout.interp_threads, 7344),
	SET(layout.tstate_exception, 112), SET(layout.tstate_frame, 72),
	SET(layout.tstate_status, 32), SET(layout.tstate_thread_id, 152),
	SET(offsets.flag_inline_values, 4), SET(offsets.gil_holder, 16),
	SET(offsets.interp_id, 7272), SET(offsets.interp_modules, 7664),
	SET(offsets.interp_optimizer, 196192), SET(offsets.object_managed_dict, 8),
	SET(offsets.runtime_interp_head, 632), SET(offsets.task_name, 144),
	SET(offsets.tstate_dict, 128), SET(offsets.tstate_native_id, 160),
	SET(offsets.tstate_running_loop, 312), SET(offsets.tstate_size, 312),
	SET(offsets.values_form, VALUES_INLINE), SET(offsets.values_items, 8),
	SET(offsets.values_valid, 3), END,
};

static const struct build build_3_13t = {
	.major = 3, .minor = 13, .free_threaded = true, .base = &build_3_12_trace_refs,
	.changes = changes_3_13t, .published = published_3_13, .opcodes = opcodes_3_13,
	.units = units_3_13,
};

/* From the headers of 3.14.8. */
static const struct setting changes_3_14[] = {
	SET(layout.code_bytecode, 208), SET(layout.code_first_traceable, 192),
	SET(layout.frame_locals, 80), SET(layout.frame_owner, 74), SET(layout.gc_collecting, 192),
	SET(layout.interp_gc, 7408), SET(layout.interp_next, 7272),
	SET(offsets.frame_depth, ABSENT), SET(offsets.frame_values_end, 64),
	SET(offsets.interp_id, 7280), SET(offsets.interp_jit, 223184),
	SET(offsets.interp_modules, 7688), SET(offsets.interp_optimizer, 0),
	SET(offsets.runtime_interp_head, 808), SET(offsets.task_name, 136),
	SET(offsets.tstate_running_loop, 864), SET(offsets.tstate_running_task, 872),
	SET(offsets.tstate_size, 832), SET(offsets.tuple_items, 32), END,
};

static const struct setting published_3_14[] = {
	SET(offsets.runtime_interp_head, 40), SET(offsets.interp_id, 56),
	SET(layout.interp_next, 64), SET(layout.interp_threads, 72),
	SET(offsets.interp_modules, 96), SET(layout.interp_gil, 120), SET(layout.interp_gc, 88),
	SET(layout.gc_collecting, 656), SET(layout.tstate_interp, 200),
	SET(offsets.tstate_size, 176), SET(layout.tstate_next, 192), SET(layout.tstate_frame, 208),
	SET(layout.tstate_thread_id, 216), SET(offsets.tstate_native_id, 224),
	SET(layout.tstate_status, 240), SET(layout.frame_previous, 256),
	SET(layout.frame_code, 264), SET(layout.frame_instr, 272), SET(layout.frame_owner, 288),
	SET(layout.frame_locals, 280), SET(layout.code_file, 320), SET(layout.code_name, 336),
	SET(layout.code_line_table, 344), SET(layout.code_first_line, 352),
	SET(layout.code_bytecode, 384), SET(layout.object_type, 408), SET(layout.type_name, 424),
	SET(layout.dict_keys, 536), SET(layout.str_ascii_data, 640), END,
};

static const char *const opcodes_3_14[NR_OPCODES] = {
	[0] = "CACHE", [1] = "BINARY_SLICE", [2] = "BUILD_TEMPLATE",
	[3] = "BINARY_OP_INPLACE_ADD_UNICODE", [4] = "CALL_FUNCTION_EX", [5] = "CHECK_EG_MATCH",
	[6] = "CHECK_EXC_MATCH", [7] = "CLEANUP_THROW", [8] = "DELETE_SUBSCR", [9] = "END_FOR",
	[10] = "END_SEND", [11] = "EXIT_INIT_CHECK", [12] = "FORMAT_SIMPLE",
	[13] = "FORMAT_WITH_SPEC", [14] = "GET_AITER", [15] = "GET_ANEXT", [16] = "GET_ITER",
	[17] = "RESERVED", [18] = "GET_LEN", [19] = "GET_YIELD_FROM_ITER",
	[20] = "INTERPRETER_EXIT", [21] = "LOAD_BUILD_CLASS", [22] = "LOAD_LOCALS",
	[23] = "MAKE_FUNCTION", [24] = "MATCH_KEYS", [25] = "MATCH_MAPPING",
	[26] = "MATCH_SEQUENCE", [27] = "NOP", [28] = "NOT_TAKEN", [29] = "POP_EXCEPT",
	[30] = "POP_ITER", [31] = "POP_TOP", [32] = "PUSH_EXC_INFO", [33] = "PUSH_NULL",
	[34] = "RETURN_GENERATOR", [35] = "RETURN_VALUE", [36] = "SETUP_ANNOTATIONS",
	[37] = "STORE_SLICE", [38] = "STORE_SUBSCR", [39] = "TO_BOOL", [40] = "UNARY_INVERT",
	[41] = "UNARY_NEGATIVE", [42] = "UNARY_NOT", [43] = "WITH_EXCEPT_START", [44] = "BINARY_OP",
	[45] = "BUILD_INTERPOLATION", [46] = "BUILD_LIST", [47] = "BUILD_MAP", [48] = "BUILD_SET",
	[49] = "BUILD_SLICE", [50] = "BUILD_STRING", [51] = "BUILD_TUPLE", [52] = "CALL",
	[53] = "CALL_INTRINSIC_1", [54] = "CALL_INTRINSIC_2", [55] = "CALL_KW", [56] = "COMPARE_OP",
	[57] = "CONTAINS_OP", [58] = "CONVERT_VALUE", [59] = "COPY", [60] = "COPY_FREE_VARS",
	[61] = "DELETE_ATTR", [62] = "DELETE_DEREF", [63] = "DELETE_FAST", [64] = "DELETE_GLOBAL",
	[65] = "DELETE_NAME", [66] = "DICT_MERGE", [67] = "DICT_UPDATE", [68] = "END_ASYNC_FOR",
	[69] = "EXTENDED_ARG", [70] = "FOR_ITER", [71] = "GET_AWAITABLE", [72] = "IMPORT_FROM",
	[73] = "IMPORT_NAME", [74] = "IS_OP", [75] = "JUMP_BACKWARD",
	[76] = "JUMP_BACKWARD_NO_INTERRUPT", [77] = "JUMP_FORWARD", [78] = "LIST_APPEND",
	[79] = "LIST_EXTEND", [80] = "LOAD_ATTR", [81] = "LOAD_COMMON_CONSTANT",
	[82] = "LOAD_CONST", [83] = "LOAD_DEREF", [84] = "LOAD_FAST", [85] = "LOAD_FAST_AND_CLEAR",
	[86] = "LOAD_FAST_BORROW", [87] = "LOAD_FAST_BORROW_LOAD_FAST_BORROW",
	[88] = "LOAD_FAST_CHECK", [89] = "LOAD_FAST_LOAD_FAST", [90] = "LOAD_FROM_DICT_OR_DEREF",
	[91] = "LOAD_FROM_DICT_OR_GLOBALS", [92] = "LOAD_GLOBAL", [93] = "LOAD_NAME",
	[94] = "LOAD_SMALL_INT", [95] = "LOAD_SPECIAL", [96] = "LOAD_SUPER_ATTR",
	[97] = "MAKE_CELL", [98] = "MAP_ADD", [99] = "MATCH_CLASS", [100] = "POP_JUMP_IF_FALSE",
	[101] = "POP_JUMP_IF_NONE", [102] = "POP_JUMP_IF_NOT_NONE", [103] = "POP_JUMP_IF_TRUE",
	[104] = "RAISE_VARARGS", [105] = "RERAISE", [106] = "SEND", [107] = "SET_ADD",
	[108] = "SET_FUNCTION_ATTRIBUTE", [109] = "SET_UPDATE", [110] = "STORE_ATTR",
	[111] = "STORE_DEREF", [112] = "STORE_FAST", [113] = "STORE_FAST_LOAD_FAST",
	[114] = "STORE_FAST_STORE_FAST", [115] = "STORE_GLOBAL", [116] = "STORE_NAME",
	[117] = "SWAP", [118] = "UNPACK_EX", [119] = "UNPACK_SEQUENCE", [120] = "YIELD_VALUE",
	[128] = "RESUME", [129] = "BINARY_OP_ADD_FLOAT", [130] = "BINARY_OP_ADD_INT",
	[131] = "BINARY_OP_ADD_UNICODE", [132] = "BINARY_OP_EXTEND",
	[133] = "BINARY_OP_MULTIPLY_FLOAT", [134] = "BINARY_OP_MULTIPLY_INT",
	[135] = "BINARY_OP_SUBSCR_DICT", [136] = "BINARY_OP_SUBSCR_GETITEM",
	[137] = "BINARY_OP_SUBSCR_LIST_INT", [138] = "BINARY_OP_SUBSCR_LIST_SLICE",
	[139] = "BINARY_OP_SUBSCR_STR_INT", [140] = "BINARY_OP_SUBSCR_TUPLE_INT",
	[141] = "BINARY_OP_SUBTRACT_FLOAT", [142] = "BINARY_OP_SUBTRACT_INT",
	[143] = "CALL_ALLOC_AND_ENTER_INIT", [144] = "CALL_BOUND_METHOD_EXACT_ARGS",
	[145] = "CALL_BOUND_METHOD_GENERAL", [146] = "CALL_BUILTIN_CLASS",
	[147] = "CALL_BUILTIN_FAST", [148] = "CALL_BUILTIN_FAST_WITH_KEYWORDS",
	[149] = "CALL_BUILTIN_O", [150] = "CALL_ISINSTANCE", [151] = "CALL_KW_BOUND_METHOD",
	[152] = "CALL_KW_NON_PY", [153] = "CALL_KW_PY", [154] = "CALL_LEN",
	[155] = "CALL_LIST_APPEND", [156] = "CALL_METHOD_DESCRIPTOR_FAST",
	[157] = "CALL_METHOD_DESCRIPTOR_FAST_WITH_KEYWORDS",
	[158] = "CALL_METHOD_DESCRIPTOR_NOARGS", [159] = "CALL_METHOD_DESCRIPTOR_O",
	[160] = "CALL_NON_PY_GENERAL", [161] = "CALL_PY_EXACT_ARGS", [162] = "CALL_PY_GENERAL",
	[163] = "CALL_STR_1", [164] = "CALL_TUPLE_1", [165] = "CALL_TYPE_1",
	[166] = "COMPARE_OP_FLOAT", [167] = "COMPARE_OP_INT", [168] = "COMPARE_OP_STR",
	[169] = "CONTAINS_OP_DICT", [170] = "CONTAINS_OP_SET", [171] = "FOR_ITER_GEN",
	[172] = "FOR_ITER_LIST", [173] = "FOR_ITER_RANGE", [174] = "FOR_ITER_TUPLE",
	[175] = "JUMP_BACKWARD_JIT", [176] = "JUMP_BACKWARD_NO_JIT", [177] = "LOAD_ATTR_CLASS",
	[178] = "LOAD_ATTR_CLASS_WITH_METACLASS_CHECK", [179] = "LOAD_ATTR_GETATTRIBUTE_OVERRIDDEN",
	[180] = "LOAD_ATTR_INSTANCE_VALUE", [181] = "LOAD_ATTR_METHOD_LAZY_DICT",
	[182] = "LOAD_ATTR_METHOD_NO_DICT", [183] = "LOAD_ATTR_METHOD_WITH_VALUES",
	[184] = "LOAD_ATTR_MODULE", [185] = "LOAD_ATTR_NONDESCRIPTOR_NO_DICT",
	[186] = "LOAD_ATTR_NONDESCRIPTOR_WITH_VALUES", [187] = "LOAD_ATTR_PROPERTY",
	[188] = "LOAD_ATTR_SLOT", [189] = "LOAD_ATTR_WITH_HINT", [190] = "LOAD_CONST_IMMORTAL",
	[191] = "LOAD_CONST_MORTAL", [192] = "LOAD_GLOBAL_BUILTIN", [193] = "LOAD_GLOBAL_MODULE",
	[194] = "LOAD_SUPER_ATTR_ATTR", [195] = "LOAD_SUPER_ATTR_METHOD", [196] = "RESUME_CHECK",
	[197] = "SEND_GEN", [198] = "STORE_ATTR_INSTANCE_VALUE", [199] = "STORE_ATTR_SLOT",
	[200] = "STORE_ATTR_WITH_HINT", [201] = "STORE_SUBSCR_DICT",
	[202] = "STORE_SUBSCR_LIST_INT", [203] = "TO_BOOL_ALWAYS_TRUE", [204] = "TO_BOOL_BOOL",
	[205] = "TO_BOOL_INT", [206] = "TO_BOOL_LIST", [207] = "TO_BOOL_NONE",
	[208] = "TO_BOOL_STR", [209] = "UNPACK_SEQUENCE_LIST", [210] = "UNPACK_SEQUENCE_TUPLE",
	[211] = "UNPACK_SEQUENCE_TWO_TUPLE", [234] = "INSTRUMENTED_END_FOR",
	[235] = "INSTRUMENTED_POP_ITER", [236] = "INSTRUMENTED_END_SEND",
	[237] = "INSTRUMENTED_FOR_ITER", [238] = "INSTRUMENTED_INSTRUCTION",
	[239] = "INSTRUMENTED_JUMP_FORWARD", [240] = "INSTRUMENTED_NOT_TAKEN",
	[241] = "INSTRUMENTED_POP_JUMP_IF_TRUE", [242] = "INSTRUMENTED_POP_JUMP_IF_FALSE",
	[243] = "INSTRUMENTED_POP_JUMP_IF_NONE", [244] = "INSTRUMENTED_POP_JUMP_IF_NOT_NONE",
	[245] = "INSTRUMENTED_RESUME", [246] = "INSTRUMENTED_RETURN_VALUE",
	[247] = "INSTRUMENTED_YIELD_VALUE", [248] = "INSTRUMENTED_END_ASYNC_FOR",
	[249] = "INSTRUMENTED_LOAD_SUPER_ATTR", [250] = "INSTRUMENTED_CALL",
	[251] = "INSTRUMENTED_CALL_KW", [252] = "INSTRUMENTED_CALL_FUNCTION_EX",
	[253] = "INSTRUMENTED_JUMP_BACKWARD", [254] = "INSTRUMENTED_LINE", [255] = "ENTER_EXECUTOR",
};

static const u8 units_3_14[NR_OPCODES] = {
	1, 1, 1, 6, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
	1, 1, 1, 1, 1, 1, 1, 2, 4, 1, 1, 1, 1, 6, 1, 1, 1, 1, 1, 1, 1, 4, 1, 1, 4, 2, 2, 1, 1, 1, 1,
	1, 1, 1, 1, 1, 1, 1, 1, 2, 1, 1, 1, 1, 2, 1, 1, 1, 1, 10, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
	5, 1, 1, 1, 2, 1, 1, 1, 2, 2, 2, 2, 1, 1, 2, 1, 1, 1, 5, 1, 1, 1, 1, 1, 1, 1, 1, 2, 1, 1, 1,
	1, 1, 1, 1, 1, 1, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4,
	4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 10, 10, 10, 10, 10, 10,
	10, 10, 10, 10, 10, 10, 10, 1, 1, 5, 5, 2, 2, 1, 2, 5, 5, 5, 2, 2, 4, 4, 4, 4, 4, 4, 2, 2,
	2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 1, 1, 1, 2,
	2, 2, 2, 1, 1, 1, 1, 2, 4, 4, 1, 2, 1, 1,
};

static const struct build build_3_14 = {
	.major = 3, .minor = 14, .base = &build_3_13, .changes = changes_3_14,
	.published = published_3_14, .opcodes = opcodes_3_14, .units = units_3_14,
};

/* From the headers of 3.14.7. */
static const struct setting changes_3_14t[] = {
	SET(layout.code_bytecode, 232), SET(layout.code_copies, 224),
	SET(layout.code_first_traceable, 208), SET(layout.frame_copy, 72),
	SET(layout.frame_locals, 80), SET(layout.frame_owner, 78), SET(layout.gc_collecting, 192),
	SET(layout.interp_gc, 7408), SET(layout.interp_next, 7272), SET(layout.str_kind_shift, 8),
	SET(offsets.frame_depth, ABSENT), SET(offsets.frame_values_end, 64),
	SET(offsets.interp_id, 7280), SET(offsets.interp_jit, 229304),
	SET(offsets.interp_modules, 7712), SET(offsets.interp_optimizer, 0),
	SET(offsets.runtime_interp_head, 808), SET(offsets.task_name, 152),
	SET(offsets.tstate_running_loop, 864), SET(offsets.tstate_running_task, 872),
	SET(offsets.tstate_size, 832), SET(offsets.tuple_items, 48), END,
};

static const struct build build_3_14t = {
	.major = 3, .minor = 14, .free_threaded = true, .base = &build_3_13t,
	.changes = changes_3_14t, .published = published_3_14, .opcodes = opcodes_3_14,
	.units = units_3_14,
};

/* From the headers of 3.15.1. */
static const struct setting changes_3_15[] = {
	SET(layout.gc_collecting, 112), SET(layout.interp_gc, 7400), SET(layout.interp_next, 7264),
	SET(layout.interp_threads, 7336), SET(layout.state_cleared, 5),
	SET(layout.tstate_context_version, 240), SET(layout.tstate_exception, 136),
	SET(layout.tstate_stack_top, 264), SET(layout.tstate_thread_id, 176),
	SET(offsets.interp_id, 7272), SET(offsets.interp_jit, 223408),
	SET(offsets.interp_modules, 7592), SET(offsets.runtime_interp_head, 936),
	SET(offsets.tstate_dict, 152), SET(offsets.tstate_native_id, 184),
	SET(offsets.tstate_running_loop, 1024), SET(offsets.tstate_running_task, 1032),
	SET(offsets.tstate_size, 888), SET(offsets.type_shared_keys, 888), END,
};

static const struct setting published_3_15[] = {
	SET(offsets.runtime_interp_head, 40), SET(offsets.interp_id, 56),
	SET(layout.interp_next, 64), SET(layout.interp_threads, 72),
	SET(offsets.interp_modules, 96), SET(layout.interp_gil, 120), SET(layout.interp_gc, 88),
	SET(layout.gc_collecting, 760), SET(layout.tstate_interp, 200),
	SET(offsets.tstate_size, 176), SET(layout.tstate_next, 192), SET(layout.tstate_frame, 208),
	SET(layout.tstate_thread_id, 240), SET(offsets.tstate_native_id, 248),
	SET(layout.tstate_status, 264), SET(layout.frame_previous, 320),
	SET(layout.frame_code, 328), SET(layout.frame_instr, 336), SET(layout.frame_owner, 352),
	SET(layout.frame_locals, 344), SET(layout.code_file, 384), SET(layout.code_name, 400),
	SET(layout.code_line_table, 408), SET(layout.code_first_line, 416),
	SET(layout.code_bytecode, 448), SET(layout.object_type, 472), SET(layout.type_name, 488),
	SET(layout.dict_keys, 632), SET(layout.str_ascii_data, 736),
	SET(layout.tstate_exception, 288), END,
};

static const char *const opcodes_3_15[NR_OPCODES] = {
	[0] = "CACHE", [1] = "BINARY_SLICE", [2] = "BUILD_TEMPLATE",
	[3] = "BINARY_OP_INPLACE_ADD_UNICODE", [4] = "CALL_FUNCTION_EX", [5] = "CHECK_EG_MATCH",
	[6] = "CHECK_EXC_MATCH", [7] = "CLEANUP_THROW", [8] = "DELETE_SUBSCR", [9] = "END_FOR",
	[10] = "END_SEND", [11] = "EXIT_INIT_CHECK", [12] = "FORMAT_SIMPLE",
	[13] = "FORMAT_WITH_SPEC", [14] = "GET_AITER", [15] = "GET_ANEXT", [16] = "GET_LEN",
	[17] = "RESERVED", [18] = "INTERPRETER_EXIT", [19] = "LOAD_BUILD_CLASS",
	[20] = "LOAD_LOCALS", [21] = "MAKE_FUNCTION", [22] = "MATCH_KEYS", [23] = "MATCH_MAPPING",
	[24] = "MATCH_SEQUENCE", [25] = "NOP", [26] = "NOT_TAKEN", [27] = "POP_EXCEPT",
	[28] = "POP_ITER", [29] = "POP_TOP", [30] = "PUSH_EXC_INFO", [31] = "PUSH_NULL",
	[32] = "RETURN_GENERATOR", [33] = "RETURN_VALUE", [34] = "SETUP_ANNOTATIONS",
	[35] = "STORE_SLICE", [36] = "STORE_SUBSCR", [37] = "TO_BOOL", [38] = "UNARY_INVERT",
	[39] = "UNARY_NEGATIVE", [40] = "UNARY_NOT", [41] = "WITH_EXCEPT_START", [42] = "BINARY_OP",
	[43] = "BUILD_INTERPOLATION", [44] = "BUILD_LIST", [45] = "BUILD_MAP", [46] = "BUILD_SET",
	[47] = "BUILD_SLICE", [48] = "BUILD_STRING", [49] = "BUILD_TUPLE", [50] = "CALL",
	[51] = "CALL_INTRINSIC_1", [52] = "CALL_INTRINSIC_2", [53] = "CALL_KW", [54] = "COMPARE_OP",
	[55] = "CONTAINS_OP", [56] = "CONVERT_VALUE", [57] = "COPY", [58] = "COPY_FREE_VARS",
	[59] = "DELETE_ATTR", [60] = "DELETE_DEREF", [61] = "DELETE_FAST", [62] = "DELETE_GLOBAL",
	[63] = "DELETE_NAME", [64] = "DICT_MERGE", [65] = "DICT_UPDATE", [66] = "END_ASYNC_FOR",
	[67] = "EXTENDED_ARG", [68] = "FOR_ITER", [69] = "GET_AWAITABLE", [70] = "GET_ITER",
	[71] = "IMPORT_FROM", [72] = "IMPORT_NAME", [73] = "IS_OP", [74] = "JUMP_BACKWARD",
	[75] = "JUMP_BACKWARD_NO_INTERRUPT", [76] = "JUMP_FORWARD", [77] = "LIST_APPEND",
	[78] = "LIST_EXTEND", [79] = "LOAD_ATTR", [80] = "LOAD_COMMON_CONSTANT",
	[81] = "LOAD_CONST", [82] = "LOAD_DEREF", [83] = "LOAD_FAST", [84] = "LOAD_FAST_AND_CLEAR",
	[85] = "LOAD_FAST_BORROW", [86] = "LOAD_FAST_BORROW_LOAD_FAST_BORROW",
	[87] = "LOAD_FAST_CHECK", [88] = "LOAD_FAST_LOAD_FAST", [89] = "LOAD_FROM_DICT_OR_DEREF",
	[90] = "LOAD_FROM_DICT_OR_GLOBALS", [91] = "LOAD_GLOBAL", [92] = "LOAD_NAME",
	[93] = "LOAD_SMALL_INT", [94] = "LOAD_SPECIAL", [95] = "LOAD_SUPER_ATTR",
	[96] = "MAKE_CELL", [97] = "MAP_ADD", [98] = "MATCH_CLASS", [99] = "POP_JUMP_IF_FALSE",
	[100] = "POP_JUMP_IF_NONE", [101] = "POP_JUMP_IF_NOT_NONE", [102] = "POP_JUMP_IF_TRUE",
	[103] = "RAISE_VARARGS", [104] = "RERAISE", [105] = "SEND", [106] = "SET_ADD",
	[107] = "SET_FUNCTION_ATTRIBUTE", [108] = "SET_UPDATE", [109] = "STORE_ATTR",
	[110] = "STORE_DEREF", [111] = "STORE_FAST", [112] = "STORE_FAST_LOAD_FAST",
	[113] = "STORE_FAST_STORE_FAST", [114] = "STORE_GLOBAL", [115] = "STORE_NAME",
	[116] = "SWAP", [117] = "UNPACK_EX", [118] = "UNPACK_SEQUENCE", [119] = "YIELD_VALUE",
	[128] = "RESUME", [129] = "BINARY_OP_ADD_FLOAT", [130] = "BINARY_OP_ADD_INT",
	[131] = "BINARY_OP_ADD_UNICODE", [132] = "BINARY_OP_EXTEND",
	[133] = "BINARY_OP_MULTIPLY_FLOAT", [134] = "BINARY_OP_MULTIPLY_INT",
	[135] = "BINARY_OP_SUBSCR_DICT", [136] = "BINARY_OP_SUBSCR_GETITEM",
	[137] = "BINARY_OP_SUBSCR_LIST_INT", [138] = "BINARY_OP_SUBSCR_LIST_SLICE",
	[139] = "BINARY_OP_SUBSCR_STR_INT", [140] = "BINARY_OP_SUBSCR_TUPLE_INT",
	[141] = "BINARY_OP_SUBSCR_USTR_INT", [142] = "BINARY_OP_SUBTRACT_FLOAT",
	[143] = "BINARY_OP_SUBTRACT_INT", [144] = "CALL_ALLOC_AND_ENTER_INIT",
	[145] = "CALL_BOUND_METHOD_EXACT_ARGS", [146] = "CALL_BOUND_METHOD_GENERAL",
	[147] = "CALL_BUILTIN_CLASS", [148] = "CALL_BUILTIN_FAST",
	[149] = "CALL_BUILTIN_FAST_WITH_KEYWORDS", [150] = "CALL_BUILTIN_O",
	[151] = "CALL_EX_NON_PY_GENERAL", [152] = "CALL_EX_PY", [153] = "CALL_ISINSTANCE",
	[154] = "CALL_KW_BOUND_METHOD", [155] = "CALL_KW_NON_PY", [156] = "CALL_KW_PY",
	[157] = "CALL_LEN", [158] = "CALL_LIST_APPEND", [159] = "CALL_METHOD_DESCRIPTOR_FAST",
	[160] = "CALL_METHOD_DESCRIPTOR_FAST_WITH_KEYWORDS",
	[161] = "CALL_METHOD_DESCRIPTOR_NOARGS", [162] = "CALL_METHOD_DESCRIPTOR_O",
	[163] = "CALL_NON_PY_GENERAL", [164] = "CALL_PY_EXACT_ARGS", [165] = "CALL_PY_GENERAL",
	[166] = "CALL_STR_1", [167] = "CALL_TUPLE_1", [168] = "CALL_TYPE_1",
	[169] = "COMPARE_OP_FLOAT", [170] = "COMPARE_OP_INT", [171] = "COMPARE_OP_STR",
	[172] = "CONTAINS_OP_DICT", [173] = "CONTAINS_OP_SET", [174] = "FOR_ITER_GEN",
	[175] = "FOR_ITER_LIST", [176] = "FOR_ITER_RANGE", [177] = "FOR_ITER_TUPLE",
	[178] = "FOR_ITER_VIRTUAL", [179] = "GET_ITER_SELF", [180] = "GET_ITER_VIRTUAL",
	[181] = "JUMP_BACKWARD_JIT", [182] = "JUMP_BACKWARD_NO_JIT", [183] = "LOAD_ATTR_CLASS",
	[184] = "LOAD_ATTR_CLASS_WITH_METACLASS_CHECK", [185] = "LOAD_ATTR_GETATTRIBUTE_OVERRIDDEN",
	[186] = "LOAD_ATTR_INSTANCE_VALUE", [187] = "LOAD_ATTR_METHOD_LAZY_DICT",
	[188] = "LOAD_ATTR_METHOD_NO_DICT", [189] = "LOAD_ATTR_METHOD_WITH_VALUES",
	[190] = "LOAD_ATTR_MODULE", [191] = "LOAD_ATTR_NONDESCRIPTOR_NO_DICT",
	[192] = "LOAD_ATTR_NONDESCRIPTOR_WITH_VALUES", [193] = "LOAD_ATTR_PROPERTY",
	[194] = "LOAD_ATTR_SLOT", [195] = "LOAD_ATTR_WITH_HINT", [196] = "LOAD_GLOBAL_BUILTIN",
	[197] = "LOAD_GLOBAL_MODULE", [198] = "LOAD_SUPER_ATTR_ATTR",
	[199] = "LOAD_SUPER_ATTR_METHOD", [200] = "RESUME_CHECK", [201] = "RESUME_CHECK_JIT",
	[202] = "SEND_ASYNC_GEN", [203] = "SEND_GEN", [204] = "SEND_VIRTUAL",
	[205] = "STORE_ATTR_INSTANCE_VALUE", [206] = "STORE_ATTR_SLOT",
	[207] = "STORE_ATTR_WITH_HINT", [208] = "STORE_SUBSCR_DICT",
	[209] = "STORE_SUBSCR_LIST_INT", [210] = "TO_BOOL_ALWAYS_TRUE", [211] = "TO_BOOL_BOOL",
	[212] = "TO_BOOL_INT", [213] = "TO_BOOL_LIST", [214] = "TO_BOOL_NONE",
	[215] = "TO_BOOL_STR", [216] = "UNPACK_SEQUENCE_LIST", [217] = "UNPACK_SEQUENCE_TUPLE",
	[218] = "UNPACK_SEQUENCE_TWO_TUPLE", [233] = "INSTRUMENTED_END_FOR",
	[234] = "INSTRUMENTED_POP_ITER", [235] = "INSTRUMENTED_END_SEND",
	[236] = "INSTRUMENTED_FOR_ITER", [237] = "INSTRUMENTED_INSTRUCTION",
	[238] = "INSTRUMENTED_JUMP_FORWARD", [239] = "INSTRUMENTED_NOT_TAKEN",
	[240] = "INSTRUMENTED_POP_JUMP_IF_TRUE", [241] = "INSTRUMENTED_POP_JUMP_IF_FALSE",
	[242] = "INSTRUMENTED_POP_JUMP_IF_NONE", [243] = "INSTRUMENTED_POP_JUMP_IF_NOT_NONE",
	[244] = "INSTRUMENTED_RESUME", [245] = "INSTRUMENTED_RETURN_VALUE",
	[246] = "INSTRUMENTED_YIELD_VALUE", [247] = "INSTRUMENTED_END_ASYNC_FOR",
	[248] = "INSTRUMENTED_LOAD_SUPER_ATTR", [249] = "INSTRUMENTED_CALL",
	[250] = "INSTRUMENTED_CALL_KW", [251] = "INSTRUMENTED_CALL_FUNCTION_EX",
	[252] = "INSTRUMENTED_JUMP_BACKWARD", [253] = "INSTRUMENTED_LINE", [254] = "ENTER_EXECUTOR",
	[255] = "TRACE_RECORD",
};

static const u8 units_3_15[NR_OPCODES] = {
	1, 1, 1, 6, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
	1, 1, 1, 1, 1, 2, 4, 1, 1, 1, 1, 6, 1, 1, 1, 1, 1, 1, 1, 4, 1, 1, 4, 2, 2, 1, 1, 1, 1, 1, 1,
	1, 1, 1, 1, 1, 1, 2, 1, 2, 1, 1, 1, 2, 1, 1, 1, 1, 10, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 5,
	1, 1, 1, 2, 1, 1, 1, 2, 2, 2, 2, 1, 1, 2, 1, 1, 1, 5, 1, 1, 1, 1, 1, 1, 1, 1, 2, 1, 1, 1, 1,
	1, 1, 1, 1, 1, 2, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 4, 4, 4, 4, 4, 4, 4, 2, 2, 4,
	4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 10,
	10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 5, 5, 2, 2, 2, 2, 2, 2, 2, 5, 5, 5, 2, 2, 4,
	4, 4, 4, 4, 4, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 1, 1, 1, 2, 2,
	2, 2, 2, 1, 1, 1, 2, 4, 4, 2, 2, 1, 1, 1,
};

static const struct build build_3_15 = {
	.major = 3, .minor = 15, .base = &build_3_14, .changes = changes_3_15,
	.published = published_3_15, .opcodes = opcodes_3_15, .units = units_3_15,
};

static const struct build *const builds[] = {
	&build_2_7, &build_2_7_trace_refs, &build_3_6, &build_3_6_trace_refs, &build_3_7,
	&build_3_7_trace_refs, &build_3_8, &build_3_8_trace_refs, &build_3_9, &build_3_9_trace_refs,
	&build_3_10, &build_3_10_trace_refs, &build_3_11, &build_3_11_trace_refs, &build_3_12,
	&build_3_12_trace_refs, &build_3_13, &build_3_13t, &build_3_14, &build_3_14t, &build_3_15,
};
