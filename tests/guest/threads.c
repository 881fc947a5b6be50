// SPDX-License-Identifier: GPL-2.0
/* threads THREADS READS: each thread reads /dev/zero that often. */
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#define MAX_THREADS	16

static void *read_zeroes(void *reads)
{
	int fd = open("/dev/zero", O_RDONLY);
	char byte;

	for (int i = atoi(reads); i; i--)
		if (read(fd, &byte, 1) != 1)
			exit(1);
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[MAX_THREADS];
	int nr = argc == 3 ? atoi(argv[1]) : 0;

	if (nr < 1 || nr > MAX_THREADS)
		return 2;
	for (int i = 0; i < nr; i++)
		if (pthread_create(&threads[i], NULL, read_zeroes, argv[2]))
			return 1;
	while (nr--)
		pthread_join(threads[nr], NULL);
	return 0;
}
