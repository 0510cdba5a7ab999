#include <asm.S>

/* uint64_t watz_system_call(uint64_t number), for a call with no arguments and a 64-bit result. */
FUNC watz_system_call , :
	mov	x8, x0
	svc	#0
	ret
END_FUNC watz_system_call
