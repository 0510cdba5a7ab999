/*
 * The board guards one 32-bit memory that the module itself defines. WAMR's loader is built
 * without the other features too, but its errors do not name them, and it accepts any import.
 */
#include "aotc.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Tables take secure memory beside the manifest's limit: 8 bytes an entry, which WAMR may double.
 */
#define MAX_TABLES 64
#define MAX_TABLE_ENTRIES 100000
/* The most that a manifest allows. WAMR takes a memory of 4 GiB for one of no bytes. */
#define MAX_INITIAL_PAGES 8192
/* As on the web. */
#define MAX_TYPE_VALUES 1000

#define GC "garbage collection (GC) or typed function references"
#define EXCEPTIONS "exceptions"
#define THREADS "shared memory, threads or atomics"

enum section {
    SECTION_TYPE = 1,
    SECTION_IMPORT = 2,
    SECTION_TABLE = 4,
    SECTION_MEMORY = 5,
    SECTION_TAG = 13,
};

enum limit_flag {
    HAS_MAXIMUM = 1,
    IS_SHARED = 2,
    IS_64_BIT = 4,
};

static _Noreturn void unsupported(const char *feature)
{
    refuse("The module uses %s, which the board's runtime does not support. "
           "Build it without that feature.",
           feature);
}

static _Noreturn void invalid(const char *cause)
{
    refuse("The module is not valid WebAssembly: %s.", cause);
}

static struct bytes take(struct bytes *in, size_t size)
{
    if (size > in->size)
        invalid("it is cut short");
    struct bytes taken = {in->data, size};
    in->data += size;
    in->size -= size;
    return taken;
}

static uint8_t take_byte(struct bytes *in)
{
    return *take(in, 1).data;
}

static uint32_t take_number(struct bytes *in)
{
    uint64_t value = 0;

    for (unsigned shift = 0; shift < 35; shift += 7) {
        uint8_t byte = take_byte(in);

        value |= (uint64_t)(byte & 0x7f) << shift;
        if (!(byte & 0x80) && value <= UINT32_MAX)
            return (uint32_t)value;
    }
    invalid("a number is over 32 bits");
}

static void check_value_type(uint8_t type)
{
    bool is_number_or_vector = type >= 0x7b && type <= 0x7f;
    bool is_funcref_or_externref = type == 0x70 || type == 0x6f;

    if (is_number_or_vector || is_funcref_or_externref)
        return;
    if (type == 0x69 || type == 0x74)
        unsupported(EXCEPTIONS);
    if (type == 0x40 || (type >= 0x63 && type <= 0x73))
        unsupported(GC);
    invalid("a value type is unknown");
}

/* Returns their number. */
static uint32_t check_value_types(struct bytes *in)
{
    uint32_t count = take_number(in);

    if (count > MAX_TYPE_VALUES)
        refuse("A function type is over the limit of %d parameters or results.", MAX_TYPE_VALUES);
    for (uint32_t i = 0; i < count; i++)
        check_value_type(take_byte(in));
    return count;
}

static struct {
    bool *has_several_results;
    uint32_t count;
} types;

static void check_types(struct bytes in)
{
    if (types.has_several_results)
        invalid("it has two type sections");
    types.count = take_number(&in);
    if (types.count > in.size)
        invalid("it is cut short");
    if (!(types.has_several_results = calloc((size_t)types.count + 1, sizeof(bool))))
        refuse("The compiler ran out of memory.");

    for (uint32_t type = 0; type < types.count; type++) {
        uint8_t form = take_byte(&in);

        if ((form >= 0x4e && form <= 0x50) || form == 0x5e || form == 0x5f)
            unsupported(GC);
        if (form != 0x60)
            invalid("a type has an unknown form");
        check_value_types(&in);
        types.has_several_results[type] = check_value_types(&in) > 1;
    }
}

static void check_imports(struct bytes in)
{
    static const char *const kinds[] = {NULL, "an imported table", "an imported memory",
                                        "an imported global", EXCEPTIONS};

    for (uint32_t count = take_number(&in); count; count--) {
        take(&in, take_number(&in));
        take(&in, take_number(&in));
        uint8_t kind = take_byte(&in);
        if (kind >= sizeof(kinds) / sizeof(kinds[0]))
            invalid("an import has an unknown kind");
        if (kinds[kind])
            unsupported(kinds[kind]);

        /* WAMR links by the first result alone, and would let the app forge references in the rest.
         */
        uint32_t type = take_number(&in);
        if (type < types.count && types.has_several_results[type])
            unsupported("an imported function with several results");
    }
}

/* Returns the initial size. */
static uint32_t check_limits(struct bytes *in)
{
    uint8_t flags = take_byte(in);

    if (flags & IS_64_BIT)
        unsupported("memory64");
    if (flags & IS_SHARED)
        unsupported(THREADS);
    if (flags & ~HAS_MAXIMUM)
        unsupported("a custom page size");
    uint32_t initial = take_number(in);
    if (flags & HAS_MAXIMUM)
        take_number(in);
    return initial;
}

static void check_tables(struct bytes in)
{
    uint32_t count = take_number(&in);

    if (count > MAX_TABLES)
        refuse("The module is over the limit of %d tables.", MAX_TABLES);
    for (uint64_t entries = 0; count; count--) {
        check_value_type(take_byte(&in));
        if ((entries += check_limits(&in)) > MAX_TABLE_ENTRIES)
            refuse("The module's tables are over the limit of %d entries.", MAX_TABLE_ENTRIES);
    }
}

static void check_memories(struct bytes in)
{
    uint32_t count = take_number(&in);

    if (count > 1)
        unsupported("several memories");
    if (count && check_limits(&in) > MAX_INITIAL_PAGES)
        refuse("The module's initial memory is over the limit of 512 MiB.");
}

void check_features(struct bytes wasm)
{
    if (wasm.size >= 4 && !memcmp(wasm.data, "\0aot", 4))
        refuse("The input is already AOT code, which cannot be checked. Give the .wasm file.");
    if (wasm.size < 4 || memcmp(take(&wasm, 4).data, "\0asm", 4) != 0)
        refuse("The input is not a WebAssembly module. Give a .wasm file.");
    if (memcmp(take(&wasm, 4).data, "\1\0\0\0", 4) != 0)
        unsupported("the component model or another binary version");

    while (wasm.size) {
        uint8_t id = take_byte(&wasm);
        struct bytes section = take(&wasm, take_number(&wasm));

        if (id == SECTION_TYPE)
            check_types(section);
        else if (id == SECTION_IMPORT)
            check_imports(section);
        else if (id == SECTION_TABLE)
            check_tables(section);
        else if (id == SECTION_MEMORY)
            check_memories(section);
        else if (id == SECTION_TAG)
            unsupported(EXCEPTIONS);
    }
}

void refuse_load_error(const char *error)
{
    static const char prefix[] = "WASM module load failed: ";
    static const char unknown[] = "unsupported opcode ";
    static const struct {
        const char *opcodes;
        const char *feature;
    } features[] = {
        {"06 07 08 09 0a 18 19 1f", EXCEPTIONS},
        {"12 13", "tail calls"},
        {"14 15 d3 d4 d5 d6 fb", GC},
        {"fe", THREADS},
    };

    if (!strncmp(error, prefix, strlen(prefix)))
        error += strlen(prefix);
    if (!strncmp(error, unknown, strlen(unknown)))
        for (size_t i = 0; i < sizeof(features) / sizeof(features[0]); i++)
            if (strstr(features[i].opcodes, error + strlen(unknown)))
                unsupported(features[i].feature);
    refuse("The module is not valid WebAssembly, or uses a feature that the board lacks: %s.",
           error);
}
