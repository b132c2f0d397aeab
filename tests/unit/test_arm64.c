// SPDX-License-Identifier: MIT
/* The words are as GNU as assembles them. */
#include "elf/values.h"
#include "scratch.h"

#define BASE 0x40000

#define ADRP_X1	 0x90000001 /* adrp x1, . */
#define LDR_X1	 0xf9400821 /* ldr x1, [x1, #16] */
#define BLR_X1	 0xd63f0020
#define RET	 0xd65f03c0
#define LDAXR	 0xc85ffc20 /* ldaxr x0, [x1] */
#define STLXR	 0xc803fc24 /* stlxr w3, x4, [x1] */
#define B_NE	 0x54000061 /* b.ne .+12 */
#define STP	 0xa9030a61 /* stp x1, x2, [x19, #48] */
#define LDP	 0xa9431263 /* ldp x3, x4, [x19, #48] */
#define LDR_POST 0xf8408660 /* ldr x0, [x19], #8 */

#define LAST_OF(...) \
	last_of((const u32[]){ __VA_ARGS__ }, sizeof((const u32[]){ __VA_ARGS__ }) / sizeof(u32))

static struct insn last_of(const u32 *words, size_t count)
{
	size_t before = (count - 1) * sizeof(u32);
	struct insn insn;

	assert_true(isa__aarch64.decode(NULL, reader__of(words, before),
					reader__of(&words[count - 1], sizeof(u32)), BASE + before,
					&insn));
	return insn;
}

static void a_call_through_the_got_names_its_slot(void **state)
{
	struct insn call = LAST_OF(ADRP_X1, LDR_X1, BLR_X1);

	assert_true(call.flow == FLOW_CALL && call.emulated);
	assert_int_equal(call.source.kind, OPERAND_GLOBAL);
	assert_int_equal(call.source.value, BASE + 16);
	assert_int_equal(LAST_OF(ADRP_X1, RET, LDR_X1, BLR_X1).source.kind, OPERAND_REGISTER);
	assert_int_equal(LAST_OF(ADRP_X1, BLR_X1, LDR_X1).source.kind, OPERAND_FIELD);
}

static void no_probe_comes_between_an_exclusive_load_and_its_store(void **state)
{
	assert_int_equal(LAST_OF(B_NE).target, BASE + 12);
	assert_false(LAST_OF(LDAXR).probeable);
	assert_false(LAST_OF(LDAXR, B_NE).probeable);
	assert_false(LAST_OF(LDAXR, B_NE, STLXR).probeable);
	assert_true(LAST_OF(LDAXR, B_NE, STLXR, B_NE).emulated);
}

static void what_the_kernel_refuses_is_no_site(void **state)
{
	struct insn retaa = LAST_OF(0xd65f0bff), paciasp = LAST_OF(0xd503233f);

	assert_true(retaa.flow == FLOW_RETURN && !retaa.probeable);
	assert_true(paciasp.probeable && !paciasp.emulated);
	assert_false(LAST_OF(0x58000040).probeable); /* ldr x0, .+8 */
	assert_false(LAST_OF(0xd4000001).probeable); /* svc #0 */
}

static void pairs_and_moving_bases_are_followed(void **state)
{
	struct insn store = LAST_OF(STP), load = LAST_OF(LDP), post = LAST_OF(LDR_POST);
	struct values values = values__unknown();
	u32 base = values.in[19].id;

	assert_int_equal(insn__stored_at(&store, 48), 1);
	assert_int_equal(insn__stored_at(&store, 56), 2);
	assert_false(insn__stores_field(&store, 64) || insn__loads_field(&store, 56));
	values__run(&values, &load);
	assert_true(values.in[4].base == base && values.in[4].offset == 56);
	values__run(&values, &post);
	assert_true(values.in[0].base == base && values.in[0].offset == 0);
	assert_int_equal(values__holders(&values, base), 0);
}

static void arguments_of_usdt(void **state)
{
	struct operand field = isa__aarch64.usdt_argument("-4@[sp, 112] 8@x1");

	assert_true(field.kind == OPERAND_FIELD && field.reg == INSN_REG_STACK);
	assert_int_equal(field.value, 112);
	assert_int_equal(isa__aarch64.usdt_argument("-4@x19").reg, 19);
	assert_int_equal(isa__aarch64.usdt_argument("-8@2").value, 2);
	assert_int_equal(isa__aarch64.usdt_argument("8@x99").kind, OPERAND_NONE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_call_through_the_got_names_its_slot),
		cmocka_unit_test(no_probe_comes_between_an_exclusive_load_and_its_store),
		cmocka_unit_test(what_the_kernel_refuses_is_no_site),
		cmocka_unit_test(pairs_and_moving_bases_are_followed),
		cmocka_unit_test(arguments_of_usdt),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
