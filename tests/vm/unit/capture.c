// SPDX-License-Identifier: GPL-2.0
/* Keeps each CPU's trace and the code that it ran, and saves them as trace folders. */
#include "unit.h"

struct folder {
	GString *out;
	unsigned int cpu;
	GString *code;		/* adjacent pages that will share a file */
	u64 code_address;
};

static int compare_addresses(const void *a, const void *b, void *unused)
{
	return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

void bt_capture_clear(struct bt_cpu *cpu)
{
	struct bt_capture *capture = &cpu->capture;

	if (capture->trace) {
		g_string_free(capture->trace, true);
		g_tree_destroy(capture->pages);
	}
	*capture = (struct bt_capture){
		.trace = g_string_new(NULL),
		.pages = g_tree_new_full(compare_addresses, NULL, NULL, g_free),
		.config = cpu->rtit,
	};
}

void bt_capture_trace(struct bt_cpu *cpu, const u8 *bytes, u32 len)
{
	struct bt_capture *capture = &cpu->capture;

	capture->too_long |= capture->trace->len + len > bt_switches.keep_mb * MiB;
	if (!capture->too_long)
		g_string_append_len(capture->trace, (const char *)bytes, len);
}

static void copy_page(struct bt_cpu *cpu, u64 page)
{
	g_autofree u8 *bytes = NULL;

	if (g_tree_lookup(cpu->capture.pages, (void *)page))
		return;
	bytes = g_malloc(TARGET_PAGE_SIZE);
	if (!cpu_memory_rw_debug(env_cpu(cpu->env), page, bytes, TARGET_PAGE_SIZE, false))
		g_tree_insert(cpu->capture.pages, (void *)page, g_steal_pointer(&bytes));
}

void bt_capture_page(struct bt_cpu *cpu, u64 address)
{
	struct bt_capture *capture = &cpu->capture;
	u64 *recent = &capture->recent[(address >> TARGET_PAGE_BITS) % ARRAY_SIZE(capture->recent)];
	u64 last_byte = address | ~TARGET_PAGE_MASK;

	if (unlikely(*recent != last_byte)) {
		*recent = last_byte;
		copy_page(cpu, address & TARGET_PAGE_MASK);
	}
}

static void add_file(struct folder *folder, const char *name, const GString *bytes)
{
	g_string_append_printf(folder->out, "%zu cpu%u/%s\n", bytes->len, folder->cpu, name);
	g_string_append_len(folder->out, bytes->str, bytes->len);
}

static void add_code(struct folder *folder)
{
	g_autofree char *name = g_strdup_printf("code-%" PRIx64 ".bin", folder->code_address);

	if (folder->code->len)
		add_file(folder, name, folder->code);
	g_string_truncate(folder->code, 0);
}

static gboolean add_page(void *address, void *bytes, void *opaque)
{
	struct folder *folder = opaque;

	if ((uintptr_t)address != folder->code_address + folder->code->len) {
		add_code(folder);
		folder->code_address = (uintptr_t)address;
	}
	g_string_append_len(folder->code, bytes, TARGET_PAGE_SIZE);
	return false;
}

static void add_folder(GString *out, unsigned int index)
{
	const struct bt_capture *capture = &bt_cpu(index)->capture;
	GString *code = g_string_new(NULL), *text = g_string_new(NULL);
	struct folder folder = { out, index, code };

	add_file(&folder, "trace.pt", capture->trace);
	g_tree_foreach(capture->pages, add_page, &folder);
	add_code(&folder);

	for (int n = 0; n < BT_RANGES; n++) {
		if (bt_field(capture->config.ctl, CTL_ADDR_CFG(n)) == ADDR_CFG_FILTER)
			g_string_append_printf(text, "0x%" PRIx64 " 0x%" PRIx64 "\n",
					       capture->config.addr[n][0],
					       capture->config.addr[n][1]);
	}
	if (text->len)
		add_file(&folder, "filter", text);

	g_string_printf(text, "6/%u/%u\n", bt_profile->model, bt_profile->stepping);
	add_file(&folder, "cpu", text);

	g_string_truncate(text, 0);
	bt_count_print_edges(text, index, 1, BT_TABLES_TRACED);
	add_file(&folder, "edges.txt", text);
	g_string_free(code, true);
	g_string_free(text, true);
}

static bool is_whole(unsigned int index, Error **errp)
{
	if (bt_cpu(index)->capture.too_long)
		error_setg(errp, "CPU %u wrote more trace than keep_mb allows", index);
	return !bt_cpu(index)->capture.too_long;
}

bool bt_capture_print_trace(GString *out, Error **errp)
{
	const GString *trace = bt_cpu(0)->capture.trace;

	g_string_append_len(out, trace->str, trace->len);
	return is_whole(0, errp);
}

bool bt_capture_save(GString *out, Error **errp)
{
	for (unsigned int i = 0; i < bt_cpus->len; i++) {
		if (!is_whole(i, errp))
			return false;
		add_folder(out, i);
	}
	return true;
}
