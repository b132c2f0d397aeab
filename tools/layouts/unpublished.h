/* SPDX-License-Identifier: MIT */
/*
 * WRITTEN BY HAND: the shape of what CPython installs no header for. All of it belongs to versions
 * that no longer change. What newer versions hide is measured instead, by ask.py.
 */
#pragma once

#if SINCE(6) && !SINCE(11)
/* Objects/dict-common.h */
struct _dictkeysobject {
	Py_ssize_t dk_refcnt;
	Py_ssize_t dk_size;
	void *dk_lookup;
	Py_ssize_t dk_usable;
	Py_ssize_t dk_nentries;
	char dk_indices[];
};
#endif

#if !SINCE(0)
#define PyBytesObject PyStringObject
#endif
