// SPDX-License-Identifier: GPL-2.0
#include <linux/hashtable.h>
#include <linux/mm.h>
#include <linux/rbtree.h>
#include <linux/slab.h>
#include <linux/xarray.h>

#include "mapping.h"
#include "space.h"
#include "stats.h"
#include "text/code.h"
#include "trace/service.h"

#define GFP_SPACE	(GFP_ATOMIC | __GFP_NOWARN)
#define HASH_ORDER	10

/* A part of a mapping. A maple tree cannot be changed with interrupts off on Linux 6.1. */
struct part {
	u64 first, last;
	struct bt_mapping *mapping;
	union {
		struct rb_node node;
		struct part *next_removed;
	};
};

struct space {
	const struct mm_struct *mm;	/* only a key */
	u32 number;
	u64 lap;			/* of the numbers, when it got that */
	bool noted;			/* its number was handed out, so trace may refer to it */
	struct hlist_node node;
	struct rcu_head rcu;

	/* Guards the rest, and the use of a mapping that was found there. Slices take it. */
	raw_spinlock_t lock;
	struct rb_root parts;		/* they do not overlap */
	bool has_more;			/* code that cannot be read may have run outside them */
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
	struct space *space;
	u16 number;

	rcu_read_lock();
	space = space_of(mm);
	number = space ? space->number : 0;
	if (space && !READ_ONCE(space->noted))
		WRITE_ONCE(space->noted, true);
	rcu_read_unlock();
	return number;
}

static struct part *part_of(const struct rb_node *node)
{
	return rb_entry_safe(node, struct part, node);
}

/* 0 if they overlap. */
static int compare(const void *key, const struct rb_node *node)
{
	const struct part *a = key, *b = part_of(node);

	return (a->first > b->last) - (a->last < b->first);
}

static bool is_before(struct rb_node *a, const struct rb_node *b)
{
	return compare(part_of(a), b) < 0;
}

static struct part *find(const struct space *space, u64 first, u64 last)
{
	return part_of(rb_find(&(struct part){ first, last }, &space->parts, compare));
}

static struct bt_mapping *mapping_at(const struct space *space, u64 ip)
{
	const struct part *part = find(space, ip, ip);

	return part ? part->mapping : NULL;
}

size_t bt_space_read(void *ctx, u16 number, u64 ip, u8 *buf, size_t size)
{
	struct space *space;
	unsigned long flags;
	size_t done = 0;

	rcu_read_lock();
	space = xa_load(&by_number, number);
	while (space && done < size) {
		size_t piece = min_t(size_t, size - done, PAGE_SIZE - offset_in_page(ip + done));
		const struct bt_mapping *mapping;
		bool valid;

		raw_spin_lock_irqsave(&space->lock, flags);
		mapping = mapping_at(space, ip + done);
		valid = mapping && bt_mapping_read(mapping, ip + done, buf + done, piece);
		raw_spin_unlock_irqrestore(&space->lock, flags);
		if (!valid)
			break;
		done += piece;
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
		raw_spin_lock(&space->lock);
		from = mapping_at(space, record->from);
		to = bt_is_run(record) ? from : mapping_at(space, record->to);
		/* The decoder may have followed code from its cache. */
		intact = !from || bt_mapping_is_intact(from);
		record->space = bt_user_space_of(name_at(from), name_at(to));
		raw_spin_unlock(&space->lock);
	}
	rcu_read_unlock();
	bt_stat_add(BT_LOSS_NO_CODE, !intact);
	return intact;
}

static void add(struct space *space, struct part *part, u64 first, u64 last,
		struct bt_mapping *mapping)
{
	*part = (struct part){ first, last, bt_mapping_get(mapping) };
	rb_add(&part->node, &space->parts, is_before);
}

static void free_part(struct part *part)
{
	bt_mapping_put(part->mapping);
	kfree(part);
}

/* Whether undecoded trace may have run other code in [@first, @last] than @new has. */
static bool differs(struct space *space, u64 first, u64 last, const struct bt_mapping *new)
{
	const struct part key = { first, last };
	struct rb_node *node;
	bool other;

	raw_spin_lock_irq(&space->lock);
	other = new && space->has_more && READ_ONCE(space->noted);
	rb_for_each(node, &key, &space->parts, compare)
		other |= !new || !bt_mapping_equal(part_of(node)->mapping, new);
	raw_spin_unlock_irq(&space->lock);
	return other;
}

/* Returns a list of the parts to free. It may use up *@spare, or else cut more. */
static struct part *cut(struct space *space, u64 first, u64 last, struct part **spare)
{
	struct part *old, *removed = NULL;

	while ((old = find(space, first, last))) {
		u64 end = old->last;

		if (old->first < first) {
			old->last = first - 1;
			if (end > last && *spare) {
				add(space, *spare, last + 1, end, old->mapping);
				*spare = NULL;
			}
		} else if (end > last) {
			old->first = last + 1;
		} else {
			rb_erase(&old->node, &space->parts);
			old->next_removed = removed;
			removed = old;
		}
	}
	return removed;
}

/* Takes over @mapping, which is NULL for code that cannot be read. */
static void replace(struct space *space, u64 first, u64 last, struct bt_mapping *mapping)
{
	struct part *spare = kmalloc(sizeof(*spare), GFP_SPACE);
	struct part *new = mapping && spare ? kmalloc(sizeof(*new), GFP_SPACE) : NULL;
	bool changes = differs(space, first, last, new ? mapping : NULL);
	struct part *removed, *next;

	if (changes)
		bt_service_drain(BT_DRAIN_FLUSH);

	raw_spin_lock_irq(&space->lock);
	removed = cut(space, first, last, &spare);
	if (new)
		add(space, new, first, last, mapping);
	else
		space->has_more = true;
	raw_spin_unlock_irq(&space->lock);

	if (changes)
		bt_code_forget_all();
	for (; removed; removed = next) {
		next = removed->next_removed;
		free_part(removed);
	}
	bt_mapping_put(mapping);
	kfree(spare);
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
	raw_spin_lock_init(&space->lock);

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
	struct rb_root parts = RB_ROOT;
	struct part *part, *next;

	xa_lock(&by_number);
	__xa_erase(&by_number, space->number);
	hash_del_rcu(&space->node);
	/* Its number can come up again before the next lap begins. */
	if (space->lap != lap)
		bt_code_forget_all();
	xa_unlock(&by_number);

	raw_spin_lock_irq(&space->lock);
	swap(parts, space->parts);
	raw_spin_unlock_irq(&space->lock);
	rbtree_postorder_for_each_entry_safe(part, next, &parts, node)
		free_part(part);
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
