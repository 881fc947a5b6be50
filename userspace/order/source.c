// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>

#include "kernel.h"
#include "lib/program.h"
#include "source.h"
#include "user.h"

/* As many as `working_set` keeps. */
#define MAX_BITS	2048

static void describe(struct seq_file *m, const struct bt_capture *capture, const char *what,
		     const struct bt_usage *usage)
{
	bool *ran = bt_need(calloc(usage->nr_symbols, sizeof(*ran)));
	char *title = bt_tame(bt_format("%s: %s", capture->path, what), "");
	u64 nameless = 0;
	u32 nr = 0;

	for (size_t i = 0; i < usage->nr_pieces; i++) {
		const struct bt_piece *piece = &usage->pieces[i];

		if (piece->symbol == BT_NO_SYMBOL)
			nameless += piece->size;
		else
			nr += !ran[piece->symbol];
		ran[piece->symbol] = true;
	}
	if (!nr)
		bt_die("%s: no function of %s ran", capture->path, what);
	seq_printf(m, "# %s ran %u functions in %u intervals\n", title, nr, usage->nr_intervals);
	if (nameless)
		seq_printf(m, "# code that ran and cannot move, having no symbol: %llu bytes\n",
			   nameless);
	free(title);
	free(ran);
}

/* As modprobe takes it, or insmod: "fs/dm-crypt.ko.xz" is dm_crypt. */
static char *module_name(const char *given)
{
	const char *base = basename(given);
	char *name = bt_need(strndup(base, strcspn(base, ".")));

	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	if (!*name)
		bt_die_usage("'%s' is no name of a module", given);
	return name;
}

static void add_kernel(const struct bt_source *source, struct bt_plan *plan,
		       const struct bt_capture *capture, struct seq_file *comments)
{
	char *module = source->kind == BT_SOURCE_MODULE ? module_name(source->name) : NULL;
	char *what = module ? bt_format("module %s", module) : NULL;
	char *text = bt_capture_text(capture, "working_set");
	struct bt_usage usage = {};
	unsigned int line;
	const char *flaw;

	if (source->symbols)
		bt_die_usage("--symbols is only for user code");
	if (!text)
		bt_die("%s has no working_set; record it in count mode", capture->path);
	flaw = bt_kernel_usage(&usage, &capture->profile, module ?: "", text, &line);
	if (flaw)
		bt_die("%s: corrupted: line %u of its working_set: %s", capture->path, line, flaw);
	describe(comments, capture, what ?: "the kernel", &usage);
	bt_plan_add(plan, &usage);
	bt_usage_free(&usage);
	free((void *)usage.symbols);
	free(text);
	free(what);
	free(module);
}

static struct bt_user_file *find_path(struct bt_user_file *files, size_t nr, const char *path)
{
	for (struct bt_user_file *file = files; file < files + nr; file++)
		if (!strcmp(file->path, path))
			return file;
	return NULL;
}

static struct bt_user_file *find_file_name(const struct bt_capture *capture,
					   struct bt_user_file *files, size_t nr, const char *name)
{
	struct bt_user_file *found = NULL;

	for (struct bt_user_file *file = files; file < files + nr; file++) {
		if (strcmp(basename(file->path), name))
			continue;
		if (found)
			bt_die("%s: both %s and %s ran; give --file the whole path", capture->path,
			       found->path, file->path);
		found = file;
	}
	return found;
}

static __noreturn void die_listing(const struct bt_capture *capture, const char *problem,
				   const struct bt_user_file *files, size_t nr)
{
	bt_warn("%s: %s; --file takes one of these:", capture->path, problem);
	for (size_t i = 0; i < nr; i++)
		fprintf(stderr, "  %s\n", bt_tame(bt_format("%s", files[i].path), ""));
	exit(BT_EXIT_ERROR);
}

static struct bt_user_file *choose_file(const struct bt_source *source,
					const struct bt_capture *capture,
					struct bt_user_file *files, size_t nr)
{
	bool is_given = source->kind == BT_SOURCE_FILE;
	char *program = is_given ? NULL : bt_capture_value(capture, "info", "program");
	const char *name = program ?: source->name;
	struct bt_user_file *file;

	if (!name)
		die_listing(capture, "it is not of one command", files, nr);
	file = find_path(files, nr, name);
	if (!file && is_given)
		file = find_file_name(capture, files, nr, basename(name));
	if (!file)
		die_listing(capture, bt_format("no file '%s' ran", name), files, nr);
	free(program);
	return file;
}

static void add_file(const struct bt_source *source, struct bt_plan *plan,
		     const struct bt_capture *capture, struct bt_user_file *file,
		     struct seq_file *comments)
{
	struct bt_timeline timeline;
	char *flaw;
	u64 span;

	bt_timeline_read(&timeline, capture);
	if (!timeline.nr_intervals)
		bt_die("%s has no intervals; 'brtally record' keeps them in count mode",
		       capture->path);
	flaw = bt_user_file_load(file, capture, source->symbols);
	if (flaw)
		bt_die("%s%s", flaw, source->symbols || file->is_ambiguous ? "" :
		       "; give --symbols the file that ran, unstripped");
	span = bt_timeline_span(&timeline, MAX_BITS);
	bt_user_files_use(file, 1, capture, &timeline, (timeline.nr_intervals - 1) / span + 1);

	describe(comments, capture, file->path, &file->usage);
	if (span > 1)
		seq_printf(comments, "# each of those stands for %llu that were recorded\n", span);
	bt_timeline_show(comments, &timeline);
	if (!file->is_verified)
		seq_puts(comments, "# it has no build ID, so its symbols may be of another build\n");
	bt_plan_add(plan, &file->usage);
	bt_user_file_unload(file);
}

/* Returns NULL for the kernel or a module. */
static struct bt_user_file *choose(struct bt_source *source, const struct bt_capture *capture,
				   struct bt_user_file *files, size_t nr)
{
	if (source->kind == BT_SOURCE_ANY)
		source->kind = nr || source->symbols ? BT_SOURCE_PROGRAM : BT_SOURCE_KERNEL;
	if (source->kind == BT_SOURCE_KERNEL || source->kind == BT_SOURCE_MODULE)
		return NULL;
	if (!nr)
		bt_die("%s has no user code; record it with --privilege user", capture->path);
	return choose_file(source, capture, files, nr);
}

void bt_source_add(struct bt_source *source, struct bt_plan *plan, const struct bt_capture *capture,
		   struct seq_file *comments)
{
	size_t nr;
	struct bt_user_file *files = bt_user_files(capture, &nr);
	struct bt_user_file *file = choose(source, capture, files, nr);

	if (file)
		add_file(source, plan, capture, file, comments);
	else
		add_kernel(source, plan, capture, comments);
	free(files);
}

const char *bt_source_path(struct bt_source *source, const struct bt_capture *capture)
{
	size_t nr;
	struct bt_user_file *files = bt_user_files(capture, &nr);
	struct bt_user_file *file = choose(source, capture, files, nr);
	const char *path = file ? file->path : NULL;

	free(files);
	return path;
}
