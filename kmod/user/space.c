// SPDX-License-Identifier: GPL-2.0
#include <linux/hashtable.h>
#include <linux/maple_tree.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/xarray.h>

#include "mapping.h"
#include "space.h"
#include "stats.h"
#include "text/code.h"
#include "trace/service.h"

#define GFP_SPACE	(GFP_ATOMIC | __GFP_NOWARN)
#define HASH_ORDER	10

/* Stands in a tree for code that can run and cannot be read. */
#define UNREADABLE	xa_mk_value(1)

struct space {
	const struct mm_struct *mm;	/* only a key */
	u32 number;
	u64 lap;			/* of the numbers, when it got that */
	struct hlist_node node;
	struct rcu_head rcu;

	/* Guards changes to @tree and @mappings. Page faults make some, side by side. */
	spinlock_t change_lock;
	struct maple_tree tree;		/* address to mapping, or to UNREADABLE */
	struct list_head mappings;	/* those in @tree */
	bool given_up;			/* a change found no memory, so @tree stays empty */

	/* Held by those who use a mapping that they found in @tree. Slices take it. */
	raw_spinlock_t use_lock;
};

/* Both are read under RCU, and changed under the lock of the first. */
static DEFINE_XARRAY_ALLOC1(by_number);
static DEFINE_HASHTABLE(by_mm, HASH_ORDER);
static u32 next_number;
static u64 lap;

/* Needs RCU, or a user of @mm. */
static struct space *space_of(const struct mm_struct *mm)
{
	struct space *space;

	rcu_read_lock();
	hash_for_each_possible_rcu(by_mm, space, node, (unsigned long)mm)
		if (space->mm == mm)
			break;
	rcu_read_unlock();
	return space;
}

u16 bt_space_number(const struct mm_struct *mm)
{
	const struct space *space;
	u16 number;

	rcu_read_lock();
	space = space_of(mm);
	number = space ? space->number : 0;
	rcu_read_unlock();
	return number;
}

static struct bt_mapping *mapping_at(struct space *space, u64 ip)
{
	void *entry = mtree_load(&space->tree, ip);

	return entry == UNREADABLE ? NULL : entry;
}

size_t bt_space_read(void *ctx, u16 number, u64 ip, u8 *buf, size_t size)
{
	struct space *space;
	unsigned long flags;
	size_t done = 0;

	rcu_read_lock();
	space = xa_load(&by_number, number);
	while (space && done < size) {
		size_t part = min_t(size_t, size - done, PAGE_SIZE - offset_in_page(ip + done));
		const struct bt_mapping *mapping;
		bool valid;

		raw_spin_lock_irqsave(&space->use_lock, flags);
		mapping = mapping_at(space, ip + done);
		valid = mapping && bt_mapping_read(mapping, ip + done, buf + done, part);
		raw_spin_unlock_irqrestore(&space->use_lock, flags);
		if (!valid)
			break;
		done += part;
	}
	rcu_read_unlock();
	return done;
}

static u16 name_at(struct bt_mapping *mapping)
{
	return mapping ? bt_user_name_number(&mapping->name, mapping->base) : 0;
}

bool bt_space_name_record(struct bt_record *record)
{
	struct bt_mapping *from, *to;
	struct space *space;
	bool intact = true;

	rcu_read_lock();
	space = xa_load(&by_number, record->space);
	record->space = 0;
	if (space) {
		raw_spin_lock(&space->use_lock);
		from = mapping_at(space, record->from);
		to = bt_is_run(record) ? from : mapping_at(space, record->to);
		/* The decoder may have followed code from its cache. */
		intact = !from || bt_mapping_is_intact(from);
		record->space = bt_user_space_of(name_at(from), name_at(to));
		raw_spin_unlock(&space->use_lock);
	}
	rcu_read_unlock();
	bt_stat_add(BT_LOSS_NO_CODE, !intact);
	return intact;
}

/* Frees the mappings that have left the tree. */
static void sweep(struct space *space)
{
	struct bt_mapping *mapping, *next;
	unsigned long addr = 0;

	list_for_each_entry(mapping, &space->mappings, node)
		mapping->in_use = false;
	mt_for_each(&space->tree, mapping, addr, ULONG_MAX)
		if (mapping != UNREADABLE)
			mapping->in_use = true;

	/* Waits for those who found one earlier. */
	raw_spin_lock_irq(&space->use_lock);
	raw_spin_unlock_irq(&space->use_lock);

	list_for_each_entry_safe(mapping, next, &space->mappings, node) {
		if (!mapping->in_use) {
			list_del(&mapping->node);
			bt_mapping_free(mapping);
		}
	}
}

/* Whether [@first, @last] has any code, and any that is not @new's. */
static bool overlaps(struct space *space, u64 first, u64 last, const struct bt_mapping *new,
		     bool *differs)
{
	const struct bt_mapping *old;
	unsigned long addr = first;
	bool any = false;

	*differs = false;
	spin_lock(&space->change_lock);
	mt_for_each(&space->tree, old, addr, last) {
		any = true;
		if (old == UNREADABLE)
			*differs |= !!new;
		else
			*differs |= !new || !bt_mapping_equal(old, new);
	}
	spin_unlock(&space->change_lock);
	return any;
}

/* Returns false if it has dropped all code instead, since the old must not stay. */
static bool store(struct space *space, u64 first, u64 last, void *entry)
{
	/* A slice would spin on a node that is half replaced. */
	local_irq_disable();
	if (!space->given_up && mtree_store_range(&space->tree, first, last, entry, GFP_SPACE)) {
		mtree_destroy(&space->tree);
		space->given_up = true;
		bt_stat_add(BT_LOSS_NO_CODE, 1);
	}
	local_irq_enable();
	return !space->given_up;
}

/* Takes over @new, which is NULL for code that cannot be read. */
static void replace(struct space *space, u64 first, u64 last, struct bt_mapping *new)
{
	bool differs, any = overlaps(space, first, last, new, &differs);

	if (differs)
		bt_service_drain(BT_DRAIN_FLUSH);

	spin_lock(&space->change_lock);
	if (new)
		list_add(&new->node, &space->mappings);
	differs |= !store(space, first, last, new ?: UNREADABLE);
	if (any || differs)
		sweep(space);
	spin_unlock(&space->change_lock);

	if (differs)
		bt_code_forget_all();
}

void bt_space_map(struct vm_area_struct *vma, u64 from, u64 start, u64 size)
{
	struct space *space = vma->vm_flags & VM_EXEC ? space_of(vma->vm_mm) : NULL;

	if (space)
		replace(space, start, start + size - 1,
			bt_mapping_create(vma, start - (from - vma->vm_start)));
}

void bt_space_will_write(const struct vm_area_struct *vma)
{
	/* If it is not executable, it will be mapped anew before it runs. */
	struct space *space = vma->vm_flags & VM_EXEC ? space_of(vma->vm_mm) : NULL;

	if (space)
		replace(space, vma->vm_start, vma->vm_end - 1, NULL);
}

static void add_space(const struct mm_struct *mm)
{
	struct space *space = kzalloc(sizeof(*space), GFP_SPACE);
	int wrapped = -EEXIST;

	if (!space)
		return;
	space->mm = mm;
	spin_lock_init(&space->change_lock);
	raw_spin_lock_init(&space->use_lock);
	mt_init_flags(&space->tree, MT_FLAGS_USE_RCU);
	INIT_LIST_HEAD(&space->mappings);

	xa_lock(&by_number);
	if (!space_of(mm))
		wrapped = __xa_alloc_cyclic(&by_number, &space->number, space, XA_LIMIT(1, U16_MAX),
					    &next_number, GFP_SPACE);
	/* Decoders may still hold the code of the spaces that had these numbers. */
	if (wrapped > 0) {
		lap++;
		bt_code_forget_all();
	}
	if (wrapped >= 0) {
		space->lap = lap;
		hash_add_rcu(by_mm, &space->node, (unsigned long)mm);
	}
	xa_unlock(&by_number);
	if (wrapped < 0)
		kfree(space);
}

void bt_space_create(struct mm_struct *mm)
{
	struct vm_area_struct *vma;

	VMA_ITERATOR(vmi, mm, 0);

	add_space(mm);
	for_each_vma(vmi, vma)
		bt_space_map(vma, vma->vm_start, vma->vm_start, vma->vm_end - vma->vm_start);
}

static void remove_space(struct space *space)
{
	xa_lock(&by_number);
	__xa_erase(&by_number, space->number);
	hash_del_rcu(&space->node);
	/* Its number can come up again before the next lap begins. */
	if (space->lap != lap)
		bt_code_forget_all();
	xa_unlock(&by_number);

	local_irq_disable();
	mtree_destroy(&space->tree);
	local_irq_enable();
	sweep(space);
	kfree_rcu(space, rcu);
}

void bt_space_destroy(const struct mm_struct *mm)
{
	struct space *space = space_of(mm);

	if (!space)
		return;
	bt_service_drain(BT_DRAIN_FLUSH);
	remove_space(space);
}

void bt_spaces_destroy(void)
{
	struct space *space;
	unsigned long number;

	xa_for_each(&by_number, number, space) {
		remove_space(space);
		cond_resched();
	}
}
