// SPDX-License-Identifier: GPL-2.0
/* The switches that make the unit hostile, by name. */
#include "unit.h"
#include "qemu/cutils.h"

#define SWITCH(name, max)	{ #name, offsetof(struct bt_switches, name), max }

static const struct switch_info {
	const char *name;
	size_t offset;
	u64 max;
} switches[] = {
	SWITCH(seed, UINT32_MAX),
	SWITCH(flip_tnt, INT64_MAX),
	SWITCH(flip_from, UINT64_MAX),
	SWITCH(flip_size, UINT64_MAX),
	SWITCH(keep_mb, 4096),
	SWITCH(history_until, UINT64_MAX),
	SWITCH(untraced, 1),
	SWITCH(instructions, 1),
	SWITCH(pmi_skid, INT32_MAX - 1),
	SWITCH(pmi_in_handler, INT32_MAX),
	SWITCH(pmi_loss, INT32_MAX),
	SWITCH(topa_cache, BT_MAX_TOPA_CACHE),
	SWITCH(single_entry, 1),
	SWITCH(stop_mid_packet, 1),
	SWITCH(error, INT32_MAX),
	SWITCH(vmxon, 1),
	SWITCH(defer_tip, INT32_MAX),
	SWITCH(long_tnt, INT32_MAX),
	SWITCH(partial_tnt, INT32_MAX),
	SWITCH(pad, INT32_MAX),
	SWITCH(pge_first, INT32_MAX),
	SWITCH(psb_period, 64 * KiB),
	SWITCH(ret_pop, 1),
	SWITCH(mwait, INT32_MAX),
	SWITCH(ovf, INT32_MAX),
	SWITCH(bdm70, INT32_MAX),
	SWITCH(skd010, INT32_MAX),
	SWITCH(skl014, INT32_MAX),
	SWITCH(apl11, INT32_MAX),
	SWITCH(kvm_guest, INT32_MAX),
};

struct bt_switches bt_switches = { .keep_mb = 256 };

static u64 *value_of(struct bt_switches *set, const struct switch_info *info)
{
	return (void *)set + info->offset;
}

static bool parse_value(const char *text, u64 *value)
{
	*value = !g_ascii_strcasecmp(text, "on");
	if (*value || !g_ascii_strcasecmp(text, "off"))
		return true;
	return !qemu_strtou64(text, NULL, g_ascii_strncasecmp(text, "0x", 2) ? 10 : 16, value);
}

static const struct switch_info *parse_word(struct bt_switches *set, const char *word, Error **errp)
{
	g_auto(GStrv) parts = g_strsplit(word, "=", 2);

	for (const struct switch_info *s = switches; s < switches + ARRAY_SIZE(switches); s++) {
		u64 *value = value_of(set, s);

		if (g_ascii_strcasecmp(parts[0], s->name))
			continue;
		if (parts[1] && parse_value(parts[1], value) && *value <= s->max)
			return s;
		error_setg(errp, "'%s': %s takes a value from 0 to %" PRIu64, word, s->name,
			   s->max);
		return NULL;
	}
	error_setg(errp, "no switch '%s'; 'ptemu set' lists them", parts[0]);
	return NULL;
}

bool bt_switches_set(const char *text, Error **errp)
{
	g_auto(GStrv) words = g_strsplit_set(text, " ,\t\r\n", -1);
	struct bt_switches set = bt_switches;
	bool reseed = false;

	for (char **word = words; *word; word++) {
		const struct switch_info *info;

		if (!**word)
			continue;
		info = parse_word(&set, *word, errp);
		if (!info)
			return false;
		reseed |= value_of(&set, info) == &set.seed;
	}
	bt_switches = set;

	for (u32 i = 0; i < bt_cpus->len; i++) {
		if (reseed)
			g_rand_set_seed_array(bt_cpu(i)->random, (u32[]){ set.seed, i }, 2);
		if (set.vmxon)
			bt_rtit_vmxon(bt_cpu(i));
		bt_flow_watch(bt_cpu(i));
	}
	return true;
}

void bt_switches_print(GString *out)
{
	for (size_t i = 0; i < ARRAY_SIZE(switches); i++)
		g_string_append_printf(out, "%s=%" PRIu64 "\n", switches[i].name,
				       *value_of(&bt_switches, &switches[i]));
}
