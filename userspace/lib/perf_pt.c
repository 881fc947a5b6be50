// SPDX-License-Identifier: GPL-2.0
/* How perf had Intel PT set up: the CPU, the event's terms, and its address filters. */
#include <linux/bits.h>
#include <linux/minmax.h>
#include <stdlib.h>
#include <string.h>

#include "decode/pt_packet.h"
#include "parse.h"
#include "perf_file.h"
#include "program.h"

/* Offsets in AUXTRACE_INFO, from after its type. Old releases of perf end it before these. */
#define INFO_FILTER_LENGTH	128
#define INFO_FILTER		136

/* The event's config has the layout of IA32_RTIT_CTL. Branches are on unless "pt" is set. */
#define CONFIG_PT		BIT_ULL(0)
#define CONFIG_NORETCOMP	BIT_ULL(11)
#define CONFIG_BRANCH		BIT_ULL(13)

#define CPUID_PREFIX	"GenuineIntel,"
#define FILTER_PREFIX	"filter "

/* The feature is a length and a string. */
static void load_cpu(struct bt_trace *trace, const struct bt_perf_file *perf)
{
	struct bt_span cpuid = bt_perf_feature(perf, BT_PERF_FEATURE_CPUID);
	const char *text = cpuid.size ? bt_span_string(cpuid, sizeof(u32)) : "";

	if (!strncmp(text, CPUID_PREFIX, strlen(CPUID_PREFIX)))
		bt_parse_cpu(trace, text + strlen(CPUID_PREFIX));
}

static void load_config(struct bt_trace *trace, const struct bt_perf_file *perf, u32 pmu_type)
{
	u64 config = bt_perf_config(perf, pmu_type);

	trace->no_ret_compression = config & CONFIG_NORETCOMP;
	if ((config & CONFIG_PT) && !(config & CONFIG_BRANCH))
		trace->no_flow = "it was recorded with branch=0, so it has only packets to list";
}

/* Returns false if there is no room. */
static bool add_range(struct bt_filter *filter, u64 first, u64 last)
{
	for (unsigned int i = 0; i < filter->nr; i++)
		if (filter->ranges[i].first == first && filter->ranges[i].last == last)
			return true;
	if (filter->nr == BT_PT_MAX_RANGES)
		return false;
	filter->ranges[filter->nr].first = first;
	filter->ranges[filter->nr++].last = last;
	return true;
}

/* The kernel filters the part of each mapping that has those offsets in the file. */
static bool add_file_ranges(struct bt_trace *trace, const char *path, u64 first, u64 last)
{
	bool found = false;

	for (size_t i = 0; i < trace->image.nr; i++) {
		const struct bt_segment *segment = &trace->image.segments[i];
		u64 from = max(first, segment->offset), base = segment->address - segment->offset;
		u64 to = min(last, segment->offset + (segment->size - 1));

		if (from > to || strcmp(segment->name, path))
			continue;
		if (!add_range(&trace->filter, base + from, base + to))
			return false;
		found = true;
	}
	return found;
}

/* "filter START/SIZE[@FILE]", with the numbers that perf found for any symbols. */
static bool add_filter(struct bt_trace *trace, const char *text)
{
	u64 start, size;

	text += strspn(text, " ");
	/* The others end tracing, and the trace tells of that. */
	if (strncmp(text, FILTER_PREFIX, strlen(FILTER_PREFIX)))
		return true;
	text += strlen(FILTER_PREFIX);
	if (!bt_parse_number(&text, 16, &start) || *text++ != '/' ||
	    !bt_parse_number(&text, 16, &size) || !size || start + (size - 1) < start)
		return false;
	if (*text == '@')
		return add_file_ranges(trace, text + 1, start, start + (size - 1));
	return !*text && add_range(&trace->filter, start, start + (size - 1));
}

bool bt_perf_pt_filter(struct bt_trace *trace, char *text)
{
	while (text) {
		if (!add_filter(trace, strsep(&text, ","))) {
			trace->filter.nr = 0;
			return false;
		}
	}
	return true;
}

/* Only under SKL014 does the trace fail to tell where the flow left a range. */
static void load_filter(struct bt_trace *trace, struct bt_span info)
{
	char *text;

	if (info.size < INFO_FILTER || !bt_span_u64(info, INFO_FILTER_LENGTH))
		return;
	text = bt_need(strdup(bt_span_string(info, INFO_FILTER)));
	if (!bt_perf_pt_filter(trace, text) && (bt_trace_errata(trace) & BT_PT_SKL014))
		trace->no_flow = "its filter is not one to four ranges; record it under setarch -R";
	free(text);
}

void bt_perf_pt_load(struct bt_trace *trace, const struct bt_perf_file *perf, struct bt_span info,
		     u32 pmu_type)
{
	load_cpu(trace, perf);
	load_config(trace, perf, pmu_type);
	load_filter(trace, info);
}
