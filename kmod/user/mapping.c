// SPDX-License-Identifier: GPL-2.0
#include <linux/file.h>
#include <linux/highmem.h>
#include <linux/iversion.h>
#include <linux/jhash.h>
#include <linux/pagemap.h>
#include <linux/slab.h>
#include <asm/vdso.h>

#include "compat/compat.h"
#include "mapping.h"

#define GFP_MAPPING	(GFP_ATOMIC | __GFP_NOWARN)

static bool is_vdso(const struct vm_area_struct *vma)
{
	const mm_context_t *context = &vma->vm_mm->context;

	return !vma->vm_file && context->vdso_image &&
	       vma->vm_start == (__force unsigned long)context->vdso && vma->vm_private_data;
}

static bool shows_page_cache(const struct vm_area_struct *vma)
{
	/* To hold a file that is open for writing would keep it from being run. */
	return vma->vm_file && S_ISREG(file_inode(vma->vm_file)->i_mode) &&
	       !(vma->vm_file->f_mode & FMODE_WRITE) &&
	       !(vma->vm_flags & (VM_HUGETLB | VM_IO | VM_PFNMAP));
}

static const char *copy_path(struct file *file)
{
	char *buf = kmalloc(PATH_MAX, GFP_MAPPING), *path;

	if (!buf)
		return NULL;
	path = d_path(bt_file_user_path(file), buf, PATH_MAX);
	path = kstrdup(IS_ERR(path) ? "?" : path, GFP_MAPPING);
	kfree(buf);
	return path;
}

/* The version also changes when the file is removed, so it serves only where time cannot. */
static void note_state(struct bt_mapping *mapping, struct inode *inode)
{
	struct timespec64 now = current_time(inode);

	mapping->mtime = bt_inode_mtime(inode);
	mapping->ctime = bt_inode_ctime(inode);
	mapping->nlink = inode->i_nlink;
	mapping->has_version = IS_I_VERSION(inode) &&
			       timespec64_compare(&mapping->ctime, &now) >= 0;
	if (mapping->has_version)
		mapping->version = inode_query_iversion(inode);
}

struct bt_mapping *bt_mapping_create(struct vm_area_struct *vma, u64 start)
{
	struct bt_mapping *mapping;

	/* A private mapping gets an anon_vma when a page of it is first written. */
	if (vma->anon_vma || !(is_vdso(vma) || shows_page_cache(vma)))
		return NULL;
	mapping = kzalloc(sizeof(*mapping), GFP_MAPPING);
	if (!mapping)
		return NULL;
	refcount_set(&mapping->users, 1);
	mapping->base = start - (vma->vm_pgoff << PAGE_SHIFT);
	if (vma->vm_file) {
		struct inode *inode = file_inode(vma->vm_file);

		mapping->file = get_file(vma->vm_file);
		note_state(mapping, inode);
		mapping->name.path = copy_path(mapping->file);
		mapping->name.identity = jhash_3words(inode->i_sb->s_dev, inode->i_ino,
						      mapping->ctime.tv_nsec,
						      mapping->ctime.tv_sec);
	} else {
		mapping->vdso = vma->vm_mm->context.vdso_image;
		mapping->name.path = kstrdup("[vdso]", GFP_MAPPING);
		mapping->name.identity = jhash(&mapping->vdso, sizeof(mapping->vdso), 0);
	}
	if (mapping->name.path)
		return mapping;
	bt_mapping_put(mapping);
	return NULL;
}

void bt_mapping_put(struct bt_mapping *mapping)
{
	if (!mapping || !refcount_dec_and_test(&mapping->users))
		return;
	if (mapping->file)
		fput(mapping->file);
	kfree(mapping->name.path);
	kfree(mapping);
}

bool bt_mapping_equal(const struct bt_mapping *a, const struct bt_mapping *b)
{
	return a->base == b->base && a->vdso == b->vdso &&
	       (a->vdso || a->file->f_mapping == b->file->f_mapping) &&
	       timespec64_equal(&a->ctime, &b->ctime) && a->version == b->version;
}

static bool is_as_noted(const struct bt_mapping *mapping, const struct inode *inode)
{
	struct timespec64 mtime = bt_inode_mtime(inode), ctime = bt_inode_ctime(inode);

	if (mapping->has_version && !inode_eq_iversion(inode, mapping->version))
		return false;
	/* A writer can set mtime back. But ctime also moves when the file is removed. */
	return timespec64_equal(&mtime, &mapping->mtime) &&
	       (timespec64_equal(&ctime, &mapping->ctime) || inode->i_nlink < mapping->nlink);
}

bool bt_mapping_is_intact(const struct bt_mapping *mapping)
{
	const struct file *file = mapping->file;

	/* Neither the times nor the version show writes through memory. */
	return !file || (is_as_noted(mapping, file_inode(file)) &&
			 !inode_is_open_for_write(file_inode(file)) &&
			 !mapping_writably_mapped(file->f_mapping));
}

bool bt_mapping_read(const struct bt_mapping *mapping, u64 addr, u8 *buf, size_t size)
{
	u64 offset = addr - mapping->base;
	struct page *page;
	bool valid;

	if (mapping->vdso) {
		valid = offset < mapping->vdso->size;
		if (valid)
			memcpy(buf, mapping->vdso->data + offset, size);
		return valid;
	}
	page = find_get_page(mapping->file->f_mapping, offset >> PAGE_SHIFT);
	if (!page)
		return false;
	valid = PageUptodate(page) && !PageHWPoison(page);
	if (valid)
		memcpy_from_page(buf, page, offset_in_page(offset), size);
	put_page(page);
	return valid && bt_mapping_is_intact(mapping);
}
