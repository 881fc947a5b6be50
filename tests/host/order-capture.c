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
 *   taken		the branches of later runs are taken
 *
 * These make up a kernel, with numbers in hex. Functions come in the order of their addresses.
 *
 *   object NAME BUILD_ID TEXT			NAME is "kernel" or a module's; its functions follow
 *   function NAME START SIZE [CODE]
 *   edge taken|not|jump|call|return FROM TO COUNT	with the instruction at FROM
 */
#include <brtally_snapshot.h>
#include <linux/kernel.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "capture/capture.h"
#include "capture/manifest.h"
#include "capture/objects.h"
#include "capture/output.h"
#include "lib/program.h"
#include "snapshot/write.h"
#include "source/bisect.h"
#include "view/verdict.h"

#define BASE		0x555500000000ULL
#define KERNEL		0xffffffff80000000ULL
#define NUMBER		7
#define LINE_SIZE	256

static struct bt_profile profile;
static size_t nr_records, nr_ends, nr_symbols, strings_size;
static u64 loss[BT_NR_LOSSES];
static enum bt_kind way = BT_NOT_TAKEN;
static u32 module;
static struct seq_file kernel;		/* records for the end of the snapshot */

static u32 add_string(const char *string)
{
	return bt_append_string(&profile.strings, &strings_size, string);
}

static u32 symbol_at(u64 address)
{
	return bt_count_while(i, nr_symbols, profile.symbols[i].start <= address) - 1;
}

static void count(struct bt_record record)
{
	*bt_append(&profile.records, &nr_records) = record;
	*bt_append(&profile.ends, &nr_ends) =
		(struct bt_ends){ symbol_at(record.from), symbol_at(bt_far_end(&record)) };
}

static void add_object(const char *name, const char *build_id, u64 text)
{
	bool is_kernel = !strcmp(name, "kernel");

	module = is_kernel ? 0 : add_string(name);
	bt_write_object(&kernel, is_kernel ? BRTALLY_KERNEL : BRTALLY_MODULE, name, build_id);
	bt_write_section(&kernel, is_kernel ? "_text" : ".text", KERNEL + text);
}

static void add_function(const char *name, u64 start, u32 size, const char *hex)
{
	const struct brtally_bytes about = { KERNEL + start, nr_symbols, size };
	u8 *code = bt_need(calloc(size, 1));

	*bt_append(&profile.symbols, &nr_symbols) =
		(struct bt_symbol){ about.addr, size, .name = add_string(name), .module = module };
	for (size_t i = 0; i < size && sscanf(hex + 2 * i, "%2hhx", &code[i]) == 1; i++)
		;
	if (*hex)
		bt_write_record(&kernel, BRTALLY_SNAP_FUNCTION, &about, sizeof(about), code, size);
	free(code);
}

static bool add_edge(const char *kind, u64 from, u64 to, u64 times)
{
	static const char *const kinds[] = { "taken", "not", "jump", "call", "return" };

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (!strcmp(kind, kinds[i])) {
			count((struct bt_record){ KERNEL + from, 1, times, 0, BT_RUN });
			count((struct bt_record){ KERNEL + from, KERNEL + to, times, 0, i });
			return true;
		}
	}
	return false;
}

static bool take_kernel_line(const char *line)
{
	char name[LINE_SIZE], hex[LINE_SIZE] = "";
	u64 a, b, c;

	if (sscanf(line, "object %s %s %llx", name, hex, &a) == 3)
		add_object(name, hex, a);
	else if (sscanf(line, "function %s %llx %llx %s", name, &a, &b, hex) >= 3)
		add_function(name, a, b, hex);
	else
		return sscanf(line, "edge %s %llx %llx %llx", name, &a, &b, &c) == 4 &&
		       add_edge(name, a, b, c);
	return true;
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
	count((struct bt_record){ run.start, run.start + size, 1, 0, way });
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
	char line[LINE_SIZE];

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
		} else if (!strcmp(line, "taken\n")) {
			way = BT_TAKEN;
		} else if (!take_kernel_line(line)) {
			bt_die("bad line: %s", line);
		}
	}
	bt_output_close(m.file);
}

static void write_snapshot(const char *path, const char *more, size_t more_size)
{
	struct seq_file m = { bt_output_open(BT_PART_SNAPSHOT) };
	char verdict[80];

	profile.nr_symbols = nr_symbols;
	profile.nr_records = nr_records;
	bt_write_counts(&m, &profile, loss);
	bt_verdict_show(&(struct seq_file){ .buf = verdict, .size = sizeof(verdict) }, loss);
	bt_write_record(&m, BRTALLY_SNAP_COMMENTS, verdict, strlen(verdict) + 1, NULL, 0);
	bt_write_record(&m, BRTALLY_SNAP_END, NULL, 0, NULL, 0);
	seq_write(&m, more, more_size);
	bt_write_user_file(&m, path);
	bt_output_close(m.file);
}

int main(int argc, char **argv)
{
	size_t size;
	char *more;

	if (argc != 3)
		bt_die("expected DIR and PROGRAM");
	bt_append(&profile.symbols, &nr_symbols)->name = add_string("");
	*bt_append(&profile.symbols, &nr_symbols) =
		(struct bt_symbol){ BASE, 1, .name = add_string(argv[2]), .is_file = true };
	kernel.file = bt_need(open_memstream(&more, &size));
	bt_output_begin(argv[1]);
	write_intervals(argv[2]);
	fclose(kernel.file);
	write_snapshot(argv[2], more, size);
	bt_output_text("info", bt_format("program %s\n", argv[2]));
	bt_output_commit();
	return 0;
}
