/* gcc -O2 -g -shared -fPIC -o libcrash.so crashlib.c   (no frame pointers, like a real wheel) */
__attribute__((noinline)) int read_header(volatile int *p)
{
	return *p + 1;
}
__attribute__((noinline)) int parse_record(int *p)
{
	return read_header(p) * 3;
}
int lib_entry(int *p)
{
	return parse_record(p) + 7;
}
