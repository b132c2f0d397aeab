// SPDX-License-Identifier: MIT
#include <sys/stat.h>

#include "python/live/names.h"
#include "scratch.h"

static void assert_string(const void *data, size_t size, u8 kind, const char *expected)
{
	scoped(strbuf__free) struct strbuf text = {};

	names__put_string(&text, data, size, kind);
	assert_string_equal(strbuf__str(&text), expected);
}

static void strings_become_utf8(void **state)
{
	assert_string("caf\xe9", 4, 1, "café");
	assert_string("caf\xc3\xa9\xff", 6, KIND_BYTES, "café\\xff");
	assert_string((u16[]){ 0x3bb, 0xdc80, 'x' }, 5, 2, "λ\\udc80");
	assert_string((u32[]){ 0x1f40d, 0 }, 8, 4, "🐍\\x00");
}

static void names_are_shown_with_their_module(void **state)
{
	static const char *const cases[][4] = {
		{ "json", "loads", "json.loads" },
		{ "json", "<module>", "json.<module>" },
		{ "__main__", "Parser.feed", "Parser.feed" },
		{ "__main__", "<module>", "__main__.<module>" },
		{ "__mp_main__", "work", "work" },
		{ "__mp_main__", "<module>", "__main__.<module>" },
		{ "", "<module>", "<module>" },
		{ "shop", "__create_fn__.<locals>.__init__", "shop.Order.__init__", "Order" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		scoped(strbuf__free) struct strbuf shown = {};

		names__put_shown(&shown,
				 &(struct code_names){ cases[i][0], cases[i][1], "", cases[i][3] });
		assert_string_equal(shown.data, cases[i][2]);
	}
}

static void code_has_an_owner(void **state)
{
	static const struct {
		struct code_names names;
		enum code_owner owner;
	} cases[] = {
		{ { "app", "f", "/srv/app.py", NULL }, CODE_OWN },
		{ { "app", "f", "/srv/lib/python/app.py", NULL }, CODE_OWN },
		{ { "app", "f", "/srv/lib/python3-tools/app.py", NULL }, CODE_OWN },
		{ { "app", "f", "/srv/my-site-packages/app.py", NULL }, CODE_OWN },
		{ { "__main__", "<module>", "<string>", NULL }, CODE_OWN },
		{ { "__main__", "Point.__init__", "<string>", NULL }, CODE_OWN },
		{ { "", "f", "<string>", NULL }, CODE_OWN },
		{ { "json", "loads", "/usr/lib/python3.11/json/__init__.py", NULL }, CODE_LIBRARY },
		{ { "os", "f", "/opt/lib64/python3.13t/os.py", NULL }, CODE_LIBRARY },
		{ { "os", "f", "/opt/lib/python311.zip/os.py", NULL }, CODE_LIBRARY },
		{ { "os", "f", "<frozen os>", NULL }, CODE_LIBRARY },
		{ { "yaml", "f", "/usr/lib/python3/dist-packages/yaml.py", NULL }, CODE_LIBRARY },
		{ { "flask", "f", "site-packages/flask/app.py", NULL }, CODE_LIBRARY },
		{ { "__main__", "__create_fn__.<locals>.__init__", "<string>", NULL },
		  CODE_LIBRARY },
		{ { "__main__", "__eq__", "<string>", NULL }, CODE_LIBRARY },
		{ { "namedtuple_Point", "<lambda>", "<string>", NULL }, CODE_LIBRARY },
		{ { "importlib._bootstrap", "f", "<frozen importlib._bootstrap>", NULL },
		  CODE_IMPORT },
		{ { "zipimport", "f", "<frozen zipimport>", NULL }, CODE_IMPORT },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		if (names__owner(&cases[i].names, getpid()) != cases[i].owner)
			fail_msg("%s in %s", cases[i].names.qualname, cases[i].names.file);
}

static enum code_owner owner_of_script(const char *path, const char *source)
{
	scratch__write(path, source, 0755);
	return names__owner(&(struct code_names){ "__main__", "<module>", path, NULL }, getpid());
}

static void entry_points_differ_from_scripts_beside_them(void **state)
{
	assert_int_equal(mkdir("bin", 0755), 0);
	assert_int_equal(owner_of_script("bin/tool",
					 "import sys\nfrom tool import main\n"
					 "sys.argv[0] = sys.argv[0].removesuffix('.exe')\n"
					 "sys.exit(main())\n"),
			 CODE_LIBRARY);
	assert_int_equal(owner_of_script("bin/mine", "import sys\nsys.exit(len(sys.argv[0]))\n"),
			 CODE_OWN);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(strings_become_utf8),
		cmocka_unit_test(names_are_shown_with_their_module),
		cmocka_unit_test(code_has_an_owner),
		scratch__test(entry_points_differ_from_scripts_beside_them),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
