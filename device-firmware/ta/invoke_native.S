/* The dev kit builds .S files only, and WAMR's has the ending .s. */
#include <arch/invokeNative_aarch64_simd.s>
