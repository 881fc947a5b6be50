// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps translated code true to memory when one CPU patches what another runs.
 *
 * QEMU 7.2 drops the blocks that a store will change, and then stores.  A block that another
 * thread translates meanwhile keeps the old bytes for good: the guest would run code that is no
 * longer in memory, such as the int3 of a finished patch.  A patching guest makes every CPU
 * serialize, which Linux does with IRET, so each CPU checks every new block once, at an IRET.
 *
 * The translating CPU logs a block and then checks it.  A racing store either precedes that
 * check, or follows the logging and so is found at the storing CPU's next IRET.
 */
#include "unit.h"
#include "qemu/crc32c.h"

#define LOG_SIZE	(64 * KiB)

struct block {
	const u8 *code;
	ram_addr_t address;
	u32 size, crc;
};

static GMutex log_lock;
static struct block log_blocks[LOG_SIZE];
static u64 log_end;

static u32 rest_of_page(const void *code)
{
	return TARGET_PAGE_SIZE - (uintptr_t)code % TARGET_PAGE_SIZE;
}

void bt_hook_before_translation(CPUX86State *env, const void *code)
{
	memcpy(env->bt_cpu->recheck.code, code, rest_of_page(code));
}

/* Only an instruction's tail can lie on a second page, and an int3 guards a tail being patched. */
void bt_hook_after_translation(CPUX86State *env, const void *code, unsigned long address,
			       unsigned int size)
{
	struct bt_recheck *recheck = &env->bt_cpu->recheck;
	struct block block = { code, address, MIN(size, rest_of_page(code)) };

	block.crc = crc32c(0, recheck->code, block.size);
	g_array_append_val(recheck->fresh, block);
}

void bt_recheck_serialize(struct bt_cpu *cpu)
{
	struct bt_recheck *recheck = &cpu->recheck;
	GArray *fresh = recheck->fresh;

	/* Order this CPU's stores to code before its look at the log. */
	smp_mb();
	if (!fresh->len && recheck->checked == qatomic_read(&log_end))
		return;

	g_mutex_lock(&log_lock);
	for (u32 i = 0; i < fresh->len; i++)
		log_blocks[(log_end + i) % LOG_SIZE] = g_array_index(fresh, struct block, i);
	qatomic_add(&log_end, fresh->len);
	g_array_set_size(fresh, 0);

	/* Only a CPU that was asleep or offline falls this far behind. */
	if (log_end - recheck->checked > LOG_SIZE)
		recheck->checked = log_end - LOG_SIZE;
	for (; recheck->checked < log_end; recheck->checked++) {
		const struct block *block = &log_blocks[recheck->checked % LOG_SIZE];

		if (crc32c(0, block->code, block->size) != block->crc)
			tb_invalidate_phys_range(block->address, block->address + block->size);
	}
	g_mutex_unlock(&log_lock);
}

void bt_recheck_init(struct bt_cpu *cpu)
{
	cpu->recheck.fresh = g_array_new(false, false, sizeof(struct block));
}
