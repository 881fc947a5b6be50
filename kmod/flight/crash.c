// SPDX-License-Identifier: GPL-2.0
#include <linux/bpf.h>
#include <linux/module.h>

#include "compat/compat.h"
#include "crash.h"
#include "describe.h"
#include "kept.h"
#include "scope/context.h"
#include "spares.h"
#include "text/journal.h"

static struct brtally_crash descriptor __aligned(PAGE_SIZE) = {
	.magic = BRTALLY_CRASH_MAGIC,
	.self = (unsigned long)&descriptor,
	.version = BRTALLY_CRASH_VERSION,
	.size = sizeof(descriptor),
	.layout = {
		.module_list = offsetof(struct module, list),
		.module_name = offsetof(struct module, name),
		.module_kallsyms = offsetof(struct module, kallsyms),
		.symtab = offsetof(struct mod_kallsyms, symtab),
		.num_symtab = offsetof(struct mod_kallsyms, num_symtab),
		.strtab = offsetof(struct mod_kallsyms, strtab),
		.text = BT_MODULE_TEXT_OFFSETS,
		.init_text = BT_MODULE_INIT_TEXT_OFFSETS,
		.rodata = BT_MODULE_RODATA_OFFSETS,
		.bpf_list = offsetof(struct bpf_ksym, lnode),
		.bpf_start = offsetof(struct bpf_ksym, start),
		.bpf_end = offsetof(struct bpf_ksym, end),
		.bpf_name = offsetof(struct bpf_ksym, name),
	},
	.module = (unsigned long)THIS_MODULE,
	.modules_start = MODULES_VADDR,
};

static_assert(ARRAY_SIZE(descriptor.recordings) >= BT_NR_SPARES + BT_MAX_KEPT);

static void describe_track(struct bt_recording *recording, unsigned int nr)
{
	struct bt_track *track = &recording->tracks[nr];
	bool is_done = bt_track_is(recording, nr, BT_TRACK_DONE);

	if (!bt_describe_track(&track->crash.about, recording, nr))
		track->crash.about.flags = 0;
	track->crash.trace = is_done ? (unsigned long)track->window.trace : 0;
	track->crash.size = is_done ? track->window.size : 0;
}

/* CPUs may do this at once, since all write the same. */
static void describe_text(void)
{
	unsigned int nr;

	bt_journal_describe(&descriptor.journal);
	descriptor.irq_entries = (unsigned long)bt_context_irq_entries(&nr);
	descriptor.nr_irq_entries = nr;
}

static void replace(const void *old, const void *new)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(descriptor.recordings); i++)
		if (cmpxchg64(&descriptor.recordings[i], (unsigned long)old, (unsigned long)new) ==
		    (unsigned long)old)
			return;
}

void bt_crash_publish(struct bt_recording *recording)
{
	struct brtally_crash_recording *crash = &recording->crash;
	unsigned int nr;

	describe_text();
	for (nr = 0; nr < nr_cpu_ids; nr++)
		describe_track(recording, nr);
	bt_describe_recording(&crash->about, recording);
	crash->report_code = (unsigned long)recording->stamp.report_code;
	crash->tracks = (unsigned long)&recording->tracks[0].crash;
	crash->nr_tracks = nr_cpu_ids;
	crash->track_stride = sizeof(*recording->tracks);
	replace(NULL, crash);
}

void bt_crash_withdraw(const struct bt_recording *recording)
{
	if (recording)
		replace(&recording->crash, NULL);
}
