// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/string.h>

#include "history_rig.h"

static size_t read_version(void *ctx, u64 version, u64 ip, u8 *buf, size_t size)
{
	const struct history_rig *rig = ctx;

	return pt_input_read(version >= 2 && rig->new_input ? rig->new_input : rig->input, ip, buf,
			     size);
}

static bool find_name(void *ctx, u64 version, u64 ip, struct bt_name *name)
{
	const struct history_rig *rig = ctx;
	u64 nr = (ip - rig->input->base) / HISTORY_FUNCTION_SIZE;

	name->name = rig->names[nr % rig->nr_names];
	if (!name->name)
		return false;
	name->start = rig->input->base + nr * HISTORY_FUNCTION_SIZE;
	name->size = HISTORY_FUNCTION_SIZE;
	name->module = strcmp(name->name, "own") ? "" : "brtally";
	if (version >= 2 && rig->new_input)
		name->module = "new";
	name->is_report = !strcmp(name->name, "report");
	return true;
}

void history_rig_start(struct history_rig *rig, const struct pt_input *input)
{
	static const char * const names[] = {
		"a", "b", "own", "c", NULL, "__pfx_d", "d", "e.cold", "report", "f\nf", "g",
		"__x86_return_thunk", "h", "asm_exc_nmi", "__do_softirq", "preempt_schedule_irq",
		"i",
	};

	rig->input = input;
	rig->new_input = NULL;
	rig->names = names;
	rig->nr_names = ARRAY_SIZE(names);
	rig->window = (struct bt_window){
		.trace = input->trace,
		.size = input->trace_size,
		.config = input->config,
		.switch_ip = input->switch_ip,
		.clock = { .tsc_ticks = 2, .ctc_ticks = 1, .nominal_ratio = 10 },
		.tsc_khz = 1000000,
		.read_code = read_version,
		.name = find_name,
	};
	rig->window.config.ctx = rig;
}

void *history_memory(struct history_rig *rig, size_t size)
{
	return (void *)ALIGN_DOWN((unsigned long)rig->memory + sizeof(rig->memory) - size,
				  SMP_CACHE_BYTES);
}

struct seq_file *history_file(struct history_rig *rig)
{
	memset(rig->text, 0, min(rig->file.count + 1, sizeof(rig->text)));
	rig->file.buf = rig->text;
	rig->file.size = sizeof(rig->text) - 1;
	rig->file.count = 0;
	return &rig->file;
}

static void print_line(void *ctx, const char *line)
{
	struct history_rig *rig = ctx;

	seq_printf(&rig->file, "%s\n", line);
}

const char *history_tail(struct history_rig *rig, unsigned int nr_lines)
{
	history_file(rig);
	bt_history_tail(&rig->window, history_memory(rig, BT_TAIL_MEMORY), nr_lines, print_line);
	return rig->text;
}

static void count_version(void *ctx, u64 version, const struct bt_record *record)
{
	struct history_rig *rig = ctx;

	pt_counts_add(&rig->counts, record->kind, record->from, record->to, record->count);
}

/* Gap notes add losses that a plain decoder does not know of. */
static bool same_counts(struct history_rig *rig, struct pt_rig *decoded, const u64 *loss)
{
	for (unsigned int i = 0; i < BT_NR_LOSSES; i++) {
		if (loss[i] < bt_pt_stats(decoded->pt)->loss[i])
			return false;
	}
	return rig->counts.full || (!pt_counts_excess(&rig->counts, &decoded->counts) &&
				    !pt_counts_excess(&decoded->counts, &rig->counts));
}

const char *history_check_counts(struct history_rig *rig, struct pt_rig *decoded)
{
	void *memory = history_memory(rig, BT_WINDOW_MIN_MEMORY);
	u64 loss[BT_NR_LOSSES] = {}, gaps[BT_NR_LOSSES] = {}, tsc = 0;
	const struct bt_tally *tally = &decoded->counts.tally;
	const struct bt_event *event;
	struct bt_events *events;

	if (decoded->counts.full)
		return NULL;
	pt_counts_init(&rig->counts);
	bt_window_count(&rig->window, memory, BT_WINDOW_MIN_MEMORY, count_version, loss);
	if (!same_counts(rig, decoded, loss))
		return "the window's counts differ";

	pt_counts_init(&rig->counts);
	for (u32 i = 0; i < tally->nr; i++) {
		if ((tally->records[i].kind & BT_KIND_MASK) >= BT_RUN)
			count_version(rig, 0, &tally->records[i]);
	}
	events = bt_events_open(&rig->window, memory, BT_WINDOW_MIN_MEMORY);
	while ((event = bt_events_next(events))) {
		if (event->tsc < tsc)
			return "time runs backwards";
		tsc = event->tsc;
		if (event->type == BT_EVENT_RECORD)
			pt_counts_add(&rig->counts, event->kind, event->from, event->to, 1);
		else if (event->type == BT_EVENT_GAP)
			gaps[event->kind]++;
	}
	if (memcmp(gaps, loss, sizeof(loss)))
		return "the gaps are not the losses";
	return same_counts(rig, decoded, gaps) ? NULL : "the events do not sum to the counts";
}

const char *history_check_text(struct history_rig *rig)
{
	void *memory = history_memory(rig, BT_HISTORY_MIN_MEMORY);
	struct bt_history *history = bt_history_open(&rig->window, memory, BT_HISTORY_MIN_MEMORY);
	bool has_strings = false;
	u64 tsc = 0;

	bt_history_show_window(history_file(rig), history);
	while (bt_history_next(history)) {
		const struct bt_line *line = bt_history_line(history);

		bt_history_show(history_file(rig), history);
		if (strchr(rig->text, '\n') != rig->text + rig->file.count - 1)
			return "a line is not one line";
		if (line->tsc < tsc)
			return "a line is out of order";
		tsc = line->tsc;
		has_strings |= !!line->string;
	}
	if (strstr(history_tail(rig, 64), " 0x") && !has_strings)
		return "the log has an address";
	return NULL;
}
