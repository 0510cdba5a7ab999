# NXP's signing tools. Debian 12's cst is not linked to OpenSSL, and crashes.
$(BUILD)/cst/cst: $(SRC)/cst.stamp
	+$(call logged,cst,$(MAKE) -j1 -C $(SRC)/cst/code/obj.linux64 OSTYPE=linux64 VERSION=3.4.1 \
		YACC='bison -y' COPTIONS='-std=gnu99 -fcommon' LDOPTIONS= cst srktool && \
		mkdir -p $(@D) && cp $(addprefix $(SRC)/cst/code/obj.linux64/,srktool cst) $(@D))
PRODUCTS += $(BUILD)/cst/cst
