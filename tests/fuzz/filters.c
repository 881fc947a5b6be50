// SPDX-License-Identifier: GPL-2.0
/* The input is the address filters of a perf.data. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "lib/perf_file.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	struct bt_segment segment = { .name = "a", .address = 0x401000, .offset = 16, .size = 99 };
	struct bt_trace trace = { .image = { .segments = &segment, .nr = 1 } };
	char *text = strndup((const char *)bytes, size);

	if (!bt_perf_pt_filter(&trace, text))
		assert(!trace.filter.nr);
	assert(trace.filter.nr <= BT_PT_MAX_RANGES);
	for (unsigned int i = 0; i < trace.filter.nr; i++)
		assert(trace.filter.ranges[i].first <= trace.filter.ranges[i].last);
	free(text);
	return 0;
}
