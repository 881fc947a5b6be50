// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "file.h"
#include "program.h"

static int open_regular(const char *path, size_t *size)
{
	/* Without O_NONBLOCK, opening a FIFO would hang. */
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct stat status;

	if (fd < 0 || fstat(fd, &status))
		bt_die("%s: %m", path);
	if (!S_ISREG(status.st_mode))
		bt_die("%s: not a regular file", path);
	*size = status.st_size;
	return fd;
}

void *bt_file_read(const char *path, size_t limit, size_t *size)
{
	int fd = open_regular(path, size);
	size_t done = 0, room = *size + 1;
	char *bytes = NULL;
	ssize_t got;

	/* Files in /proc claim to be empty. */
	do {
		if (*size > limit || done > limit)
			bt_die("%s: larger than %zu bytes", path, limit);
		if (done == room)
			room *= 2;
		bytes = bt_need(realloc(bytes, room));
		got = read(fd, bytes + done, room - done);
		if (got < 0)
			bt_die("%s: %m", path);
		done += got;
	} while (got);
	bytes[done] = '\0';
	*size = done;
	close(fd);
	return bytes;
}

const u8 *bt_file_map(const char *path, size_t *size)
{
	int fd = open_regular(path, size);
	const void *bytes = *size ? mmap(NULL, *size, PROT_READ, MAP_PRIVATE, fd, 0) : "";

	if (bytes == MAP_FAILED)
		bt_die("%s: cannot map: %m", path);
	close(fd);
	return bytes;
}

void bt_file_unmap(const u8 *bytes, size_t size)
{
	if (size)
		munmap((void *)bytes, size);
}

void bt_file_release(const u8 *bytes, size_t size)
{
	size_t before = (uintptr_t)bytes % getpagesize();

	madvise((void *)bytes - before, before + size, MADV_DONTNEED);
}

bool bt_file_exists(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISREG(status.st_mode) && !access(path, R_OK);
}

static int by_path(const void *left, const void *right)
{
	const struct bt_file *a = left, *b = right;

	return strcmp(a->path, b->path);
}

const struct bt_file *bt_files_map(struct bt_files *files, const char *path)
{
	const struct bt_file key = { .path = (char *)path };
	struct bt_file **known = tfind(&key, &files->tree, by_path), *file;

	if (known)
		return *known;
	file = bt_need(malloc(sizeof(*file)));
	file->path = bt_need(strdup(path));
	file->bytes = bt_file_map(path, &file->size);
	bt_need(tsearch(file, &files->tree, by_path));
	return file;
}

static void free_file(void *item)
{
	struct bt_file *file = item;

	bt_file_unmap(file->bytes, file->size);
	free(file->path);
	free(file);
}

void bt_files_free(struct bt_files *files)
{
	tdestroy(files->tree, free_file);
}
