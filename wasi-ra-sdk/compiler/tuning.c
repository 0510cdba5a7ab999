/* Tells LLVM what holds in our runtime, and what WAMR cannot assume of every one. */
#include "aotc.h"

#include <aot_compiler.h>

static void add_attribute(LLVMValueRef function, const char *name, uint64_t value)
{
    LLVMContextRef context = LLVMGetModuleContext(LLVMGetGlobalParent(function));
    const unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));

    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                            LLVMCreateEnumAttribute(context, kind, value));
}

/* LLVM numbers the names that WAMR repeats. */
static bool is_called(LLVMValueRef value, const char *wanted)
{
    size_t size;
    const char *name = LLVMGetValueName2(value, &size);

    return strncmp(name, wanted, strlen(wanted)) == 0 &&
           strlen(wanted) + strspn(name + strlen(wanted), "0123456789") == size;
}

/* Memory grows in place, so its base need not be loaded again after each store or call. */
static void fix_memory_base(LLVMValueRef instruction, LLVMContextRef context)
{
    const char kind[] = "invariant.load";

    if (LLVMIsALoadInst(instruction) && is_called(instruction, "mem_base"))
        LLVMSetMetadata(instruction, LLVMGetMDKindIDInContext(context, kind, strlen(kind)),
                        LLVMMDNodeInContext(context, NULL, 0));
}

/* WAMR makes a NaN in a variable of its own. Only those of the first block have a fixed place. */
static void fix_place_in_frame(LLVMValueRef instruction, LLVMBuilderRef builder)
{
    LLVMBasicBlockRef block = LLVMGetInstructionParent(instruction);
    LLVMBasicBlockRef first = LLVMGetEntryBasicBlock(LLVMGetBasicBlockParent(block));

    if (!LLVMIsAAllocaInst(instruction) || block == first)
        return;
    LLVMInstructionRemoveFromParent(instruction);
    LLVMPositionBuilderBefore(builder, LLVMGetFirstInstruction(first));
    LLVMInsertIntoBuilder(builder, instruction);
}

static void tune_block(LLVMBasicBlockRef block, const AOTCompContext *context)
{
    for (LLVMValueRef next = LLVMGetFirstInstruction(block); next;) {
        LLVMValueRef instruction = next;

        next = LLVMGetNextInstruction(instruction);
        fix_memory_base(instruction, context->context);
        fix_place_in_frame(instruction, context->builder);
    }
}

void tune(struct AOTCompContext *context)
{
    LLVMValueRef trap = LLVMGetNamedFunction(context->module, "aot_set_exception_with_id");

    if (trap) {
        add_attribute(trap, "noreturn", 0);
        add_attribute(trap, "cold", 0);
    }
    for (LLVMValueRef function = LLVMGetFirstFunction(context->module); function;
         function = LLVMGetNextFunction(function)) {
        /* Unwind tables that hold at every instruction, as any access can fault. They add no code.
         */
        if (!LLVMIsDeclaration(function))
            add_attribute(function, "uwtable", 2);
        for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
             block = LLVMGetNextBasicBlock(block))
            tune_block(block, context);
    }
}
