// SPDX-License-Identifier: GPL-2.0
/* fail_calls NUMBER...: makes each system call, with bad arguments, as often as its number says. */
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		long number = atol(argv[i]);

		for (long n = 0; n < number; n++)
			syscall(number, -1L, -1L, -1L, -1L, -1L, -1L);
	}
	return 0;
}
