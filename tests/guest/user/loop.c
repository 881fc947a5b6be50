// SPDX-License-Identifier: GPL-2.0
/*
 * A loop of TURNS turns. It is built as plugins and as programs without a C
 * library, so that different code has the same address.
 */

int loop(void)
{
	int turns;

	for (turns = 0; turns < TURNS; turns++)
		asm volatile(".fill %c0, 1, 0x90" : : "i" (TURNS % 16));
	return turns;
}

void begin(void)
{
	loop();
	/* exit(0) */
	if (sizeof(long) == 4)
		asm volatile("int $0x80" : : "a" (1), "b" (0));
	else
		asm volatile("syscall" : : "a" (60), "D" (0));
}
