// SPDX-License-Identifier: GPL-2.0
/* brtally-vmcore: the work of `brtally save --vmcore`, which alone needs libkdumpfile. */
#include <stdlib.h>
#include <string.h>

#include "capture/drain.h"
#include "capture/manifest.h"
#include "capture/objects.h"
#include "capture/output.h"
#include "capture/save.h"
#include "lib/program.h"
#include "recording.h"
#include "snapshot/write.h"
#include "view/verdict.h"

#define MAX_IRQ_ENTRIES	256

static const char usage[] =
	"Usage: brtally-vmcore FILE DIR\n"
	"Does the work of 'brtally save --vmcore FILE DIR', and exits as that does.\n"
	"\n"
	"Example:\n"
	"  brtally-vmcore /var/crash/202701021200/dump.202701021200 crash1\n";

/* Returns a string to free(). */
static char *comments_of(const struct bt_dumped_recording *dumped)
{
	struct seq_file m = {};
	char *text;
	size_t size;

	m.file = bt_need(open_memstream(&text, &size));
	bt_verdict_show(&m, dumped->loss);
	bt_recording_show(&m, &dumped->recording);
	seq_puts(&m, "# from a crash dump: all that was recorded, whatever filter and contexts held\n");
	fclose(m.file);
	return bt_need(text);
}

static void write_irq_entries(struct seq_file *m, struct bt_dump *dump)
{
	u64 entries[MAX_IRQ_ENTRIES], nr = dump->module.nr_irq_entries;

	if (nr > MAX_IRQ_ENTRIES)
		bt_dump_corrupted(dump, "our descriptor");
	bt_dump_read(dump, dump->module.irq_entries, entries, nr * sizeof(*entries),
		     "the module's memory");
	bt_write_irq_entries(m, entries, nr);
}

static void write_objects(struct seq_file *m, struct bt_dump *dump, const char *release,
			  const struct bt_text *text)
{
	char *build_id = bt_dump_info(dump, "BUILD-ID");

	/* The kernel gives zeros if it has none. */
	if (build_id[strspn(build_id, BT_HEX_DIGITS)] || !build_id[strspn(build_id, "0")])
		*build_id = '\0';
	bt_write_object(m, BRTALLY_KERNEL, release, build_id);
	bt_write_section(m, "_text", text->start);
	for (size_t i = 0; i < text->nr_modules; i++)
		bt_write_object(m, BRTALLY_MODULE, text->modules[i].name,
				text->modules[i].build_id);
	free(build_id);
}

static void write_info(struct bt_dump *dump, const char *release)
{
	char *time = bt_dump_info(dump, "CRASHTIME"), *path = bt_format("%s", dump->path);
	FILE *info = bt_save_info_of(release, atoll(time));

	fprintf(info, "vmcore %s\ntrace " BT_TRACE_NONE "\n", bt_tame(path, ""));
	bt_output_close(info);
	free(path);
	free(time);
}

static void load_text(struct bt_text *text, struct bt_dump *dump)
{
	bt_text_load_kallsyms(text, dump);
	bt_text_load_modules(text, dump);
	bt_text_load_journal(text, dump);
	bt_pieces_seal(&text->changes);
	bt_pieces_seal(&text->names);
}

static void free_text(struct bt_text *text)
{
	for (size_t i = 0; i < text->nr_modules; i++) {
		free(text->modules[i].name);
		free(text->modules[i].build_id);
	}
	free(text->modules);
	bt_pieces_free(&text->changes);
	bt_pieces_free(&text->names);
}

/* As in debugfs, the histograms are those of the latest recording. */
static void save(struct bt_dump *dump, const char *path)
{
	struct bt_dumped_recording *recordings, *latest;
	size_t nr = bt_dumped_read_all(dump, &recordings);
	char *release = bt_dump_info(dump, "OSRELEASE"), *comments;
	struct bt_text text = {};
	struct seq_file m = {};

	if (!nr)
		bt_die("%s holds no flight recording: brtally was not tracing in flight mode",
		       dump->path);
	bt_output_begin(path);
	load_text(&text, dump);
	for (size_t i = 0; i < nr; i++)
		bt_dumped_decode(&recordings[i], &text);
	latest = &recordings[nr - 1];
	comments = comments_of(latest);

	m.file = bt_output_open(BT_PART_SNAPSHOT);
	bt_write_counts(&m, &latest->profile, latest->loss);
	bt_write_record(&m, BRTALLY_SNAP_COMMENTS, comments, strlen(comments) + 1, NULL, 0);
	write_irq_entries(&m, dump);
	for (size_t i = 0; i < nr; i++) {
		bt_dumped_write(&m, &recordings[i]);
		bt_dumped_free(&recordings[i]);
	}
	bt_write_record(&m, BRTALLY_SNAP_END, NULL, 0, NULL, 0);
	write_objects(&m, dump, release, &text);
	bt_output_close(m.file);
	write_info(dump, release);
	bt_output_commit();
	bt_save_announce(path, comments);

	free(comments);
	free(release);
	free(recordings);
	free_text(&text);
}

int main(int argc, char **argv)
{
	struct bt_dump dump;

	if (argc == 2 && (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h"))) {
		fputs(usage, stdout);
		bt_flush_output();
		return BT_EXIT_OK;
	}
	if (argc != 3)
		bt_die_usage("it takes FILE and DIR");
	bt_dump_open(&dump, argv[1]);
	save(&dump, argv[2]);
	bt_dump_close(&dump);
	return BT_EXIT_OK;
}
