// SPDX-License-Identifier: GPL-2.0
/* The input is the text of `working_set`. */
#include <assert.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>

#include "order/kernel.h"
#include "order/plan.h"
#include "target.h"

static void order(char *text, const char *module)
{
	static struct bt_symbol symbols[] = {
		{},
		{ 0x1000, 0x20, .name = 1 },
		{ 0x1ff0, 0x3000, .name = 3 },
		{ 0x9000, 0x40, .name = 1 },
		{ U64_MAX - 8, 0x40, .name = 5, .module = 9 },
	};
	const struct bt_profile profile = {
		.symbols = symbols,
		.nr_symbols = ARRAY_SIZE(symbols),
		.strings = "\0a\0d\0b c\0m",
	};
	struct bt_usage usage = {};
	struct bt_plan plan = {};
	struct bt_pages *pages;
	unsigned int line;
	u32 nr;

	if (bt_kernel_usage(&usage, &profile, module, text, &line))
		assert(line && !usage.nr_pieces);
	bt_plan_add(&plan, &usage);
	bt_plan_make(&plan);
	pages = bt_plan_pages(&plan, 0, &nr);
	while (nr--)
		assert(!pages[nr].before == !pages[nr].after && pages[nr].after <= 4);
	free(pages);
	bt_plan_free(&plan);
	bt_usage_free(&usage);
	free((void *)usage.symbols);
	free(text);
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	order(strndup((const char *)bytes, size), "");
	order(strndup((const char *)bytes, size), "m");
	return 0;
}
