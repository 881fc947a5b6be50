// SPDX-License-Identifier: GPL-2.0
/* failing_ioctl 64|32 ERRNO: makes that ABI's ioctl fail so in the bugs module, unless it is 0. */
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>

#define IA32_IOCTL	54
#define REQUEST		0x6200

int main(int argc, char **argv)
{
	int fd = open("/sys/kernel/debug/bugs", O_WRONLY), error, result;

	if (argc != 3 || fd < 0)
		errx(2, "bad usage, or the bugs module is not loaded");
	error = atoi(argv[2]);
	if (atoi(argv[1]) == 32)
		asm volatile("int $0x80" : "=a" (result)
			     : "a" (IA32_IOCTL), "b" (fd), "c" (REQUEST), "d" (error) : "memory");
	else
		asm volatile("syscall" : "=a" (result)
			     : "a" (SYS_ioctl), "D" (fd), "S" (REQUEST), "d" (error)
			     : "rcx", "r11", "memory");
	return result != -error;
}
