/* SPDX-License-Identifier: MIT */
/*
 * Names from a target may hold any bytes. These functions make them valid UTF-8 once, on the way
 * in, and safe for a terminal on the way out.
 */
#pragma once

#include "base/strbuf.h"

#define BLANKS " \t\r\n"
/* Any run of these parts the items of a list that a user types. */
#define LIST_SEPARATORS ",;" BLANKS

/* One character as UTF-8. What UTF-8 or a C string cannot hold is spelt out: \x00, \udc80. */
void text__put_codepoint(struct strbuf *out, u32 codepoint);

/* Bytes that are meant to be UTF-8; each one that is not becomes \xNN. */
void text__put_bytes(struct strbuf *out, const void *bytes, size_t size);

/* Like text__put_bytes(), and also spells out whatever would steer a terminal: \n, \x1b, \u202e. */
void text__put_printable(struct strbuf *out, const char *text);

/* One character as Python's repr() has it between single quotes. */
void text__put_escaped(struct strbuf *out, u32 character, bool in_bytes);

/* As Python's repr() has it: with the fewest digits that read back as the same number. */
void text__put_float(struct strbuf *out, double value);

/* Decodes the first character; returns its size in bytes, or 0 if it is not valid UTF-8. */
size_t text__decode(const char *text, size_t size, u32 *codepoint);

/* The length of the longest start of at most `max` bytes that ends between two characters. */
size_t text__clip(const char *text, size_t max);

bool text__is_utf8(const char *text, size_t size);

/* Levenshtein distance, for suggesting what was meant. */
size_t text__distance(const char *a, const char *b);

const char *text__skip_blanks(const char *text);

/* A copy of at most `max` bytes, without the blanks at either end. */
char *text__trimmed(const char *text, size_t max);

/* Whether `text` is `word`, in any letter case and with any blanks around it. */
bool text__is_word(const char *text, const char *word);

bool text__starts_with(const char *text, const char *prefix);
bool text__ends_with(const char *text, const char *suffix);
