# SPDX-License-Identifier: GPL-2.0
# Installation and packages; see docs/reference/install.md. Included by the top-level Makefile.

PREFIX ?= /usr/local

.PHONY: manual install install-tools install-dkms uninstall deb

PROGRAMS := brtally brtally-ipt brtally-vmcore
DKMS_FILES = Kbuild $(wildcard uapi/*.h) $(shell find kmod -name '*.[ch]')

# From the environment, so that the shell takes any name as it is.
install-tools install-dkms uninstall: export BT_ROOT = $(DESTDIR)$(PREFIX)
dkms-dir = "$$BT_ROOT/src/brtally-$(VERSION)"
# People unpack and clone sources in that very place. We install no Makefile there.
holds-checkout = [ -e $(dkms-dir)/Makefile ]

manual: build/brtally.1

build/brtally.1: $(addprefix build/,$(PROGRAMS)) packaging/manual packaging/help.awk \
		packaging/build.mk
	$(call brief,GEN,$@)packaging/manual build $(VERSION) >$@.new && mv $@.new $@

install: install-tools install-dkms

install-tools: userspace manual
	install -D -m 755 -t "$$BT_ROOT/bin" $(addprefix build/,$(PROGRAMS))
	install -D -m 644 -t "$$BT_ROOT/include/brtally" uapi/*.h
	install -D -m 644 -t "$$BT_ROOT/share/man/man1" build/brtally.1
	ln -sf brtally.1 "$$BT_ROOT/share/man/man1/brtally-ipt.1"
	ln -sf brtally.1 "$$BT_ROOT/share/man/man1/brtally-vmcore.1"
	install -D -m 644 packaging/brtally.bash \
		"$$BT_ROOT/share/bash-completion/completions/brtally"
	install -D -m 644 -t "$$BT_ROOT/share/doc/brtally" README.md CHANGELOG.md
	install -D -m 644 -t "$$BT_ROOT/share/doc/brtally/docs" docs/*.*
	install -D -m 644 -t "$$BT_ROOT/share/doc/brtally/docs/reference" docs/reference/*.md

# Kbuild compiles all that it finds, so no file of an earlier installation may stay.
install-dkms:
	@! $(holds-checkout) || \
		! printf '%s is a source tree; move it, or give another PREFIX\n' $(dkms-dir) >&2
	rm -rf $(dkms-dir)
	@for file in $(DKMS_FILES); do install -D -m 644 $$file $(dkms-dir)/$$file || exit; done
	sed 's/@VERSION@/$(VERSION)/' packaging/dkms.conf >$(dkms-dir)/dkms.conf
	chmod 644 $(dkms-dir)/dkms.conf

uninstall:
	rm -f $(foreach name,$(PROGRAMS),"$$BT_ROOT/bin/$(name)" "$$BT_ROOT/share/man/man1/$(name).1")
	rm -f "$$BT_ROOT/share/bash-completion/completions/brtally"
	rm -rf "$$BT_ROOT/include/brtally" "$$BT_ROOT/share/doc/brtally"
	$(holds-checkout) || rm -rf $(dkms-dir)

deb:
	@packaging/deb $(VERSION)
