// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/unaligned.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "capture.h"
#include "lib/program.h"
#include "lib/signals.h"
#include "manifest.h"
#include "output.h"

/* The fastest of the regular levels, since it has to keep up with the trace. */
#define LEVEL		1
#define BUFFER_SIZE	(128 << 10)

static struct {
	char *path, *old_path;
	char *temporary;		/* NULL unless it is to be removed on failure */
	char *files[BT_MAX_PARTS + 1];	/* the paths of all that is in it */
	unsigned int nr_files;
	struct bt_parts parts;
} output;

struct packer {
	struct bt_part *part;
	int fd;
	ZSTD_CCtx *zstd;
	int error;
	u8 buffer[BUFFER_SIZE];
};

static void discard(void)
{
	if (!output.temporary)
		return;
	for (unsigned int i = 0; i < output.nr_files; i++)
		unlink(output.files[i]);
	rmdir(output.temporary);
}

static void on_signal(int number)
{
	discard();
	raise(number);
}

static void discard_on_death(void)
{
	const struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_RESETHAND };
	static bool done;

	if (done)
		return;
	done = true;
	atexit(discard);
	for (int number = 1; number < NSIG; number++) {
		struct sigaction old;

		if (bt_signal_is_fatal(number) && !sigaction(number, NULL, &old) &&
		    old.sa_handler == SIG_DFL)
			sigaction(number, &action, NULL);
	}
}

enum content { NOTHING, CAPTURE, CAPTURE_AND_MORE, OTHER };

static bool is_dots(const char *name)
{
	return !strcmp(name, ".") || !strcmp(name, "..");
}

/* Of a damaged manifest, the parts before the damage. */
static struct bt_parts parts_in(const char *folder)
{
	char *path = bt_format("%s/" BT_MANIFEST, folder);
	struct bt_parts parts = {};
	size_t size;

	if (bt_is_capture(folder) && bt_file_exists(path)) {
		char *text = bt_file_read(path, BT_MAX_MANIFEST, &size);

		bt_manifest_parse(&parts, text);
		free(text);
	}
	free(path);
	return parts;
}

/* A name alone does not tell: users keep files such as vmcore.zst with a capture. */
static bool is_ours(const struct bt_parts *parts, const char *name)
{
	for (const struct bt_part *part = parts->of; part < parts->of + parts->nr; part++) {
		size_t length = str_has_prefix(name, part->name);

		if (length && !strcmp(name + length, BT_PART_SUFFIX))
			return true;
	}
	return parts->nr && !strcmp(name, BT_MANIFEST);
}

static enum content content_of(const char *path)
{
	bool has_files = false, has_others = false;
	const struct bt_parts parts = parts_in(path);
	const struct dirent *entry;
	struct stat status;
	DIR *folder;

	if (lstat(path, &status) && errno == ENOENT)
		return NOTHING;
	if (!lstat(path, &status) && !S_ISDIR(status.st_mode))
		return OTHER;
	folder = opendir(path);
	if (!folder)
		bt_die("%s: %m", path);
	while ((entry = readdir(folder))) {
		has_files |= !is_dots(entry->d_name);
		has_others |= !is_dots(entry->d_name) && !is_ours(&parts, entry->d_name);
	}
	closedir(folder);
	if (!has_files)
		return NOTHING;
	return !bt_is_capture(path) ? OTHER : has_others ? CAPTURE_AND_MORE : CAPTURE;
}

char *bt_output_name(const char *path, const char *suffix)
{
	char *stem = bt_need(strdup(path)), *name;

	for (size_t length = strlen(stem); length && stem[length - 1] == '/';)
		stem[--length] = '\0';
	if (!*stem || is_dots(basename(stem)))
		bt_die("'%s' cannot become a capture; name a new folder", path);
	name = bt_format("%s%s", stem, suffix);
	free(stem);
	return name;
}

void bt_output_check(const char *path)
{
	char *name = bt_output_name(path, ""), *old_name = bt_output_name(path, ".old");
	enum content content = content_of(name);

	if (content == OTHER)
		bt_die("%s exists and is no capture; choose another name", name);
	if (content != NOTHING && content_of(old_name) > CAPTURE)
		bt_die("%s would replace %s, which holds more than a capture", name, old_name);
	free(old_name);
	free(name);
}

void bt_output_begin(const char *path)
{
	char *temporary;

	output.path = bt_output_name(path, "");
	output.old_path = bt_output_name(path, ".old");
	output.parts.nr = 0;
	bt_output_check(path);

	discard_on_death();
	temporary = bt_format("%s.tmp-XXXXXX", output.path);
	if (!mkdtemp(temporary))
		bt_die("cannot create %s: %m", output.path);
	output.temporary = temporary;
}

static __noreturn void die_writing(void)
{
	bt_die("cannot write %s: %m", output.path);
}

static int create(char *path)
{
	int fd;

	output.files[output.nr_files] = path;
	output.nr_files++;
	fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0)
		die_writing();
	return fd;
}

static void store(struct packer *packer, size_t size)
{
	for (size_t done = 0; done < size && !packer->error;) {
		ssize_t written = write(packer->fd, packer->buffer + done, size - done);

		if (written < 0)
			packer->error = errno;
		done += written;
	}
	packer->part->file_size += size;
}

static void pack(struct packer *packer, const void *bytes, size_t size, ZSTD_EndDirective mode)
{
	ZSTD_inBuffer input = { bytes, size, 0 };
	size_t left = 1;

	while (!packer->error && (mode == ZSTD_e_end ? left : input.pos < size)) {
		ZSTD_outBuffer packed = { packer->buffer, sizeof(packer->buffer), 0 };

		left = ZSTD_compressStream2(packer->zstd, &packed, &input, mode);
		if (ZSTD_isError(left))
			packer->error = ENOMEM;
		store(packer, packed.pos);
	}
	packer->part->size += size;
}

static ssize_t write_part(void *packer, const char *bytes, size_t size)
{
	pack(packer, bytes, size, ZSTD_e_continue);
	return size;
}

static int close_part(void *cookie)
{
	struct packer *packer = cookie;
	u8 checksum[sizeof(u32)] = {};
	int error;

	pack(packer, "", 0, ZSTD_e_end);
	error = packer->error;
	if (!error && (fsync(packer->fd) || pread(packer->fd, checksum, sizeof(checksum),
						  packer->part->file_size - sizeof(checksum)) < 0))
		error = errno;
	if (close(packer->fd))
		error = error ?: errno;
	packer->part->checksum = get_unaligned_le32(checksum);
	ZSTD_freeCCtx(packer->zstd);
	free(packer);
	errno = error;
	return error ? EOF : 0;
}

FILE *bt_output_open(const char *name)
{
	static const cookie_io_functions_t functions = { .write = write_part, .close = close_part };
	struct packer *packer = bt_need(calloc(1, sizeof(*packer)));

	packer->part = &output.parts.of[output.parts.nr++];
	*packer->part = (struct bt_part){};
	snprintf(packer->part->name, sizeof(packer->part->name), "%s", name);
	packer->fd = create(bt_part_path(output.temporary, name));
	packer->zstd = bt_need(ZSTD_createCCtx());
	ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_compressionLevel, LEVEL);
	ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_checksumFlag, 1);
	return bt_need(fopencookie(packer, "w", functions));
}

void bt_output_close(FILE *file)
{
	if (fclose(file))
		die_writing();
}

void bt_output_text(const char *part, const char *text)
{
	FILE *file = bt_output_open(part);

	fputs(text, file);
	bt_output_close(file);
}

static void write_manifest(void)
{
	FILE *file = bt_need(fdopen(create(bt_format("%s/" BT_MANIFEST, output.temporary)), "w"));

	bt_manifest_print(file, &output.parts);
	if (fflush(file) || fsync(fileno(file)) || fclose(file))
		die_writing();
}

static void remove_file(char *path)
{
	unlink(path);
	free(path);
}

/* Not every file system can, and the files themselves are on the disk. */
static void sync_folder(char *path)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd >= 0) {
		fsync(fd);
		close(fd);
	}
	free(path);
}

void bt_output_remove(const char *path)
{
	const struct bt_parts parts = parts_in(path);

	for (unsigned int i = 0; i < parts.nr; i++)
		remove_file(bt_part_path(path, parts.of[i].name));
	/* Last, since without it what is left would be taken for the user's. */
	if (parts.nr)
		remove_file(bt_format("%s/" BT_MANIFEST, path));
	rmdir(path);
}

void bt_output_commit(void)
{
	char *whole = output.temporary;
	bool is_taken;

	write_manifest();
	sync_folder(bt_format("%s", whole));
	/* From here on the capture is worth keeping, under any name. */
	output.temporary = NULL;

	is_taken = bt_is_capture(output.path);
	if (is_taken && content_of(output.old_path) == CAPTURE)
		bt_output_remove(output.old_path);
	if ((is_taken && rename(output.path, output.old_path)) || rename(whole, output.path))
		bt_die("cannot put the capture at %s: %m; it is in %s", output.path, whole);
	sync_folder(bt_format("%s/..", output.path));

	while (output.nr_files)
		free(output.files[--output.nr_files]);
	free(whole);
	free(output.path);
	free(output.old_path);
}
