// SPDX-License-Identifier: GPL-2.0
#include <opencsd/c_api/opencsd_c_api.h>

#include "lib/counts.h"
#include "lib/program.h"
#include "ranges.h"

struct feeder {
	dcd_tree_handle_t tree;
	u64 offset;
};

static u32 read_code(const void *image, const ocsd_vaddr_t address,
		     const ocsd_mem_space_acc_t space, const u32 size, u8 *buf)
{
	return bt_image_read(image, address, buf, size);
}

static ocsd_datapath_resp_t count(const void *counts, const ocsd_trc_index_t index, const u8 id,
				  const ocsd_generic_trace_elem *element)
{
	const struct bt_record range = {
		.from = element->st_addr, .to = element->en_addr, .count = 1
	};

	if (element->elem_type == OCSD_GEN_TRC_ELEM_INSTR_RANGE)
		bt_counts_add((struct bt_tally *)counts, &range);
	return OCSD_RESP_CONT;
}

static void add_decoder(dcd_tree_handle_t tree, const struct bt_source *source)
{
	const struct bt_etm_regs *regs = &source->regs;
	const ocsd_etmv4_cfg config = {
		.reg_idr0 = regs->idr0,
		.reg_idr1 = regs->idr1,
		.reg_idr2 = regs->idr2,
		.reg_idr8 = regs->idr8,
		.reg_configr = regs->configr,
		.reg_traceidr = source->id,
		.arch_ver = ARCH_V8r3,
		.core_prof = regs->m_profile ? profile_CortexM : profile_CortexA,
	};
	u8 id;

	if (!(source->unit.features & BT_ETM_V4) ||
	    ocsd_dt_create_decoder(tree, OCSD_BUILTIN_DCD_ETMV4I, OCSD_CREATE_FLG_FULL_DECODER,
				   &config, &id))
		bt_die("the trace unit is no ETMv4, or OpenCSD refuses its registers");
}

static void take(void *ctx, const u8 *bytes, size_t size)
{
	struct feeder *feeder = ctx;
	ocsd_datapath_resp_t response;

	for (u32 used = 0; size; bytes += used, size -= used, feeder->offset += used) {
		response = ocsd_dt_process_data(feeder->tree, OCSD_OP_DATA, feeder->offset, size,
						bytes, &used);
		if (OCSD_DATA_RESP_IS_FATAL(response))
			bt_die("OpenCSD gave up after offset %#llx", feeder->offset);
	}
}

static void end(void *ctx)
{
	const struct feeder *feeder = ctx;

	ocsd_dt_process_data(feeder->tree, OCSD_OP_EOT, 0, 0, NULL, NULL);
	ocsd_dt_process_data(feeder->tree, OCSD_OP_RESET, 0, 0, NULL, NULL);
}

void bt_count_ranges(const struct bt_trace *trace, struct bt_tally *counts,
		     struct bt_outcome *outcome)
{
	for (size_t i = 0; i < trace->nr_buffers; i++) {
		const struct bt_buffer *buffer = &trace->buffers[i];
		struct feeder feeder = {};

		if (!buffer->nr_sources)
			continue;
		feeder.tree = bt_need(ocsd_create_dcd_tree(buffer->format == BT_FORMAT_ETM ?
				OCSD_TRC_SRC_SINGLE : OCSD_TRC_SRC_FRAME_FORMATTED,
				buffer->format == BT_FORMAT_PORT ? OCSD_DFRMTR_HAS_FSYNCS :
								   OCSD_DFRMTR_FRAME_MEM_ALIGN));
		for (size_t j = 0; j < buffer->nr_sources; j++)
			add_decoder(feeder.tree, &buffer->sources[j]);
		if (ocsd_dt_set_gen_elem_outfn(feeder.tree, count, counts) ||
		    ocsd_dt_add_callback_mem_acc(feeder.tree, 0, UINT64_MAX, OCSD_MEM_SPACE_ANY,
						 read_code, &trace->image))
			bt_die("OpenCSD refuses the callbacks");
		bt_buffer_feed(trace, buffer, take, end, &feeder);
		ocsd_destroy_dcd_tree(feeder.tree);
	}
}
