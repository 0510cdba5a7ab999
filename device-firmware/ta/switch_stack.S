#include <asm.S>

/*
 * void watz_switch_stack(struct saved_registers *from, const struct saved_registers *to)
 *
 * OP-TEE drops floating-point state when the TA returns, so it is saved here too.
 */
FUNC watz_switch_stack , :
	mov	x2, sp
	mrs	x3, fpcr
	stp	x19, x20, [x0, #0]
	stp	x21, x22, [x0, #16]
	stp	x23, x24, [x0, #32]
	stp	x25, x26, [x0, #48]
	stp	x27, x28, [x0, #64]
	stp	x29, x30, [x0, #80]
	stp	x2, x3, [x0, #96]
	stp	d8, d9, [x0, #112]
	stp	d10, d11, [x0, #128]
	stp	d12, d13, [x0, #144]
	stp	d14, d15, [x0, #160]

	ldp	x19, x20, [x1, #0]
	ldp	x21, x22, [x1, #16]
	ldp	x23, x24, [x1, #32]
	ldp	x25, x26, [x1, #48]
	ldp	x27, x28, [x1, #64]
	ldp	x29, x30, [x1, #80]
	ldp	x2, x3, [x1, #96]
	ldp	d8, d9, [x1, #112]
	ldp	d10, d11, [x1, #128]
	ldp	d12, d13, [x1, #144]
	ldp	d14, d15, [x1, #160]
	msr	fpcr, x3
	mov	sp, x2
	ret
END_FUNC watz_switch_stack

/*
 * The core continues here, with the event in x0 and a fault's instruction in x1. The app's frames
 * are read from the far end of its stack, and then never used again.
 */
FUNC watz_divert_entry , :
	mov	x19, x0
	mov	x2, sp
	mov	x3, x30
	adrp	x4, watz_scratch_stack_end
	ldr	x4, [x4, :lo12:watz_scratch_stack_end]
	mov	sp, x4
	bl	watz_before_diverted

	mov	x0, x19
	adrp	x1, watz_app_stack_end
	ldr	x1, [x1, :lo12:watz_app_stack_end]
	mov	sp, x1
	b	watz_on_diverted
END_FUNC watz_divert_entry
