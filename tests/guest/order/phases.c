// SPDX-License-Identifier: GPL-2.0
/*
 * phases NUMBER...: runs those phases, each in an interval of its own.
 * phases: spins.
 *
 * A function's last digit is its phase, so each page has code of all eight.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* tests/e2e/order.test writes this: it has odd_names(), and the table functions[]. */
#include "functions.h"

/* A loop without a conditional branch would leave no trace. */
static void spin(void)
{
	for (unsigned long turn = 1; turn; turn++)
		asm volatile(".fill 50, 1, 0x90");
}

int main(int argc, char **argv)
{
	int enable = open("/sys/kernel/debug/brtally/enable", O_WRONLY);

	if (argc < 2)
		spin();
	odd_names();
	while (*++argv) {
		if (write(enable, "0", 1) != 1 || write(enable, "1", 1) != 1)
			return 1;
		for (size_t i = atoi(*argv); i < sizeof(functions) / sizeof(*functions); i += 8)
			functions[i]();
	}
	return 0;
}
