/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All differences between kernels. BT_HAVE_x is defined if probes/x.c compiles:
 * stable updates move interfaces too, so version numbers do not tell.
 */
#ifndef BRTALLY_COMPAT_H
#define BRTALLY_COMPAT_H

#include <linux/cpufeature.h>
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/range.h>

#include "features.h"

#ifndef MAX_PAGE_ORDER
#define MAX_PAGE_ORDER	(MAX_ORDER - 1)
#endif

static inline struct timespec64 bt_inode_mtime(const struct inode *inode)
{
#ifdef BT_HAVE_INODE_GET_MTIME
	return inode_get_mtime(inode);
#else
	return inode->i_mtime;
#endif
}

static inline struct timespec64 bt_inode_ctime(const struct inode *inode)
{
#ifdef BT_HAVE_INODE_GET_CTIME
	return inode_get_ctime(inode);
#else
	return inode->i_ctime;
#endif
}

/* The path that the user opened, also if overlayfs has put another file in its place. */
static inline const struct path *bt_file_user_path(struct file *file)
{
#ifdef BT_HAVE_FILE_USER_PATH
	return file_user_path(file);
#else
	return &file->f_path;
#endif
}

/* Keeps mprotect() from making @vma writable. */
static inline void bt_vma_forbid_writes(struct vm_area_struct *vma)
{
#ifdef BT_HAVE_VM_FLAGS_CLEAR
	vm_flags_clear(vma, VM_MAYWRITE);
#else
	vma->vm_flags &= ~VM_MAYWRITE;
#endif
}

static inline bool bt_uses_fred(void)
{
#ifdef BT_HAVE_FRED
	return cpu_feature_enabled(X86_FEATURE_FRED);
#else
	return false;
#endif
}

/* The @n-th page of a module's ITS thunks, or 0 past the last. */
static inline u64 bt_module_thunk_page(const struct module *mod, unsigned int n)
{
#ifdef BT_HAVE_MODULE_ITS_PAGES
	if (n < mod->its_num_pages)
		return (unsigned long)mod->its_page_array[n];
#endif
	return 0;
}

/* Where struct module has the address and the size of each. The last may hold more. */
#define BT_OFFSETS(base, size)	{ offsetof(struct module, base), offsetof(struct module, size) }
#ifdef BT_HAVE_MODULE_MEMORY
#define BT_MODULE_TEXT_OFFSETS		BT_OFFSETS(mem[MOD_TEXT].base, mem[MOD_TEXT].size)
#define BT_MODULE_INIT_TEXT_OFFSETS	BT_OFFSETS(mem[MOD_INIT_TEXT].base, mem[MOD_INIT_TEXT].size)
#define BT_MODULE_RODATA_OFFSETS	BT_OFFSETS(mem[MOD_RODATA].base, mem[MOD_RODATA].size)
#else
#define BT_MODULE_TEXT_OFFSETS		BT_OFFSETS(core_layout.base, core_layout.text_size)
#define BT_MODULE_INIT_TEXT_OFFSETS	BT_OFFSETS(init_layout.base, init_layout.text_size)
#define BT_MODULE_RODATA_OFFSETS	BT_OFFSETS(core_layout.base, core_layout.ro_size)
#endif

/* Where a module's text, or its init text, is; @end is below @start if nowhere. */
static inline struct range bt_module_text(const struct module *mod, bool init)
{
#ifdef BT_HAVE_MODULE_MEMORY
	const struct module_memory *text = &mod->mem[init ? MOD_INIT_TEXT : MOD_TEXT];
#else
	const struct module_layout *text = init ? &mod->init_layout : &mod->core_layout;
#endif
	u64 start = (unsigned long)text->base;

	if (!text->size)
		return (struct range){ 1, 0 };
	return (struct range){ start, start + text->size - 1 };
}

#endif
