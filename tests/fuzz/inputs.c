// SPDX-License-Identifier: GPL-2.0
/*
 * The readers of perf.data, snapshots and symbols may refuse an input, but never crash. It
 * is a byte that picks one of @names, and the new contents of that file in $FUZZ_FOLDER.
 */
#include <linux/kernel.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/counts.h"
#include "lib/pass.h"
#include "lib/program.h"
#include "lib/symbols.h"
#include "target.h"
#include "view/named.h"

static const char *const names[] = {
	"p/perf.data", "s/core.ini", "s/etm0.ini", "s/trace.ini", "s/snapshot.ini", "s/prog", "map",
};

static jmp_buf refused;

void __wrap_bt_die(const char *format, ...)
{
	longjmp(refused, 1);
}

static void write_file(const char *path, const void *bytes, size_t size)
{
	FILE *file = fopen(path, "w");

	if (!file || fwrite(bytes, 1, size, file) != size || fclose(file))
		abort();
}

static void decode(struct bt_trace *trace, struct bt_tally *counts, const char *path)
{
	struct bt_symbols symbols = {};
	struct bt_outcome outcome = {};
	struct bt_profile profile;
	struct bt_view view;

	/* Programs that a perf.data names are looked for in this folder only. */
	bt_trace_open(trace, path, "no-root");
	bt_pass_count(trace, counts, &outcome);
	bt_symbols_load(&symbols, "map", 0);
	bt_symbols_load_trace(&symbols, trace);
	bt_profile_build(&profile, &symbols, counts);
	bt_view_build(&view, BT_VIEW_FUNCTIONS, &profile);
	bt_view_free(&view);
	bt_profile_free(&profile);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static struct bt_trace trace;
	static struct bt_tally counts;
	const char *name;
	char *home, *old;
	size_t old_size;

	if (!size)
		return 0;
	home = bt_need(get_current_dir_name());
	if (chdir(getenv("FUZZ_FOLDER") ?: ""))
		abort();
	name = names[*data % ARRAY_SIZE(names)];
	old = bt_file_read(name, SIZE_MAX, &old_size);
	write_file(name, data + 1, size - 1);
	bt_counts_init(&counts);
	if (!setjmp(refused))
		decode(&trace, &counts, name == names[0] ? name : "s");
	bt_trace_close(&trace);
	bt_counts_free(&counts);
	write_file(name, old, old_size);
	if (chdir(home))
		abort();
	free(home);
	free(old);
	return 0;
}
