// SPDX-License-Identifier: GPL-2.0
/*
 * order-capture DIR PROGRAM <SCRIPT: writes the capture of a run that never was.
 * PROGRAM is a whole path. The lines of SCRIPT, with numbers in decimal:
 *
 *   run OFFSET SIZE	code of PROGRAM ran, and ended with a branch
 *   record KIND FROM TO COUNT	for the counts only; as in struct bt_record, with offsets
 *   interval NUMBER	that interval ended
 *   clear
 *   overflow
 */
#include <brtally_snapshot.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "capture/capture.h"
#include "capture/manifest.h"
#include "capture/objects.h"
#include "capture/output.h"
#include "lib/program.h"
#include "snapshot/write.h"
#include "view/verdict.h"

#define BASE	0x555500000000ULL
#define NUMBER	7

static struct bt_profile profile;
static size_t nr_records, nr_ends;
static u64 loss[BT_NR_LOSSES];

static void count(struct bt_record record)
{
	*bt_append(&profile.records, &nr_records) = record;
	*bt_append(&profile.ends, &nr_ends) = (struct bt_ends){ 1, 1 };
}

static void write_run(struct seq_file *m, u32 offset, u32 size)
{
	static void *seen;
	const struct brtally_run run = { BASE + offset, 1, NUMBER, size, 1 };
	const struct brtally_array array = { 1, sizeof(run) };
	char *key = bt_format("%u", offset);

	bt_write_record(m, BRTALLY_RUNS, &array, sizeof(array), &run, sizeof(run));
	if (*(char **)tsearch(key, &seen, (comparison_fn_t)strcmp) != key) {
		free(key);
		return;
	}
	count((struct bt_record){ run.start, 1ULL << (size - 1), 1, 0, BT_RUN });
	count((struct bt_record){ run.start, run.start + size, 1, 0, BT_NOT_TAKEN });
}

static void write_symbol(struct seq_file *m, const char *path)
{
	const struct brtally_symbol symbol = {
		BASE, 1, NUMBER, BRTALLY_SYMBOL_FILE, sizeof(symbol), sizeof(symbol) + strlen(path)
	};

	bt_write_record(m, BRTALLY_SYMBOL, &symbol, sizeof(symbol), path, strlen(path) + 1);
}

static void write_intervals(const char *path)
{
	struct seq_file m = { bt_output_open(BT_PART_INTERVALS) };
	struct brtally_interval interval = {};
	struct bt_record record = {};
	u32 offset, size;
	char line[80];

	write_symbol(&m, path);
	while (fgets(line, sizeof(line), stdin)) {
		if (sscanf(line, "run %u %u", &offset, &size) == 2) {
			write_run(&m, offset, size);
		} else if (sscanf(line, "record %hu %llu %llu %llu", &record.kind, &record.from,
				  &record.to, &record.count) == 4) {
			record.from += BASE;
			record.to += bt_is_run(&record) ? 0 : BASE;
			count(record);
		} else if (sscanf(line, "interval %llu", &interval.number) == 1) {
			bt_write_record(&m, BRTALLY_INTERVAL, &interval, sizeof(interval), NULL, 0);
		} else if (!strcmp(line, "clear\n")) {
			bt_write_record(&m, BRTALLY_CLEAR, NULL, 0, NULL, 0);
			write_symbol(&m, path);
		} else if (!strcmp(line, "overflow\n")) {
			loss[BT_LOSS_OVERFLOW]++;
		} else {
			bt_die("bad line: %s", line);
		}
	}
	bt_output_close(m.file);
}

static void write_snapshot(const char *path)
{
	static struct bt_symbol symbols[] = { {}, { BASE, 1, .name = 1, .is_file = true } };
	struct seq_file m = { bt_output_open(BT_PART_SNAPSHOT) };
	char verdict[80];

	profile.symbols = symbols;
	profile.nr_symbols = 2;
	profile.nr_records = nr_records;
	profile.strings = bt_format("%c%s", '\0', path);
	bt_write_counts(&m, &profile, loss);
	bt_verdict_show(&(struct seq_file){ .buf = verdict, .size = sizeof(verdict) }, loss);
	bt_write_record(&m, BRTALLY_SNAP_COMMENTS, verdict, strlen(verdict) + 1, NULL, 0);
	bt_write_record(&m, BRTALLY_SNAP_END, NULL, 0, NULL, 0);
	bt_write_user_file(&m, path);
	bt_output_close(m.file);
}

int main(int argc, char **argv)
{
	if (argc != 3)
		bt_die("expected DIR and PROGRAM");
	bt_output_begin(argv[1]);
	write_intervals(argv[2]);
	write_snapshot(argv[2]);
	bt_output_text("info", bt_format("program %s\n", argv[2]));
	bt_output_commit();
	return 0;
}
