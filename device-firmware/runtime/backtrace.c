#include "runtime/backtrace.h"

#include "runtime/linear_memory.h"
#include "runtime/port.h"
#include "wire/door.h"
#include "wire/stack_map.h"

#define AOT_HEADER_SIZE 8U
#define LINES_MAX 32U
#define RECURSIVE " (recursive)"

_Static_assert((LINES_MAX + 1) * (WATZ_STACK_MAP_NAME_MAX + 32) < WATZ_DOOR_PAYLOAD_MAX / 2,
               "the lines fit a door message");

struct steps {
    const struct watz_stack_step *first;
    size_t count;
};

static struct watz_bytes text;
static struct steps functions, frames;
static const char *names;

/* The depth of a recursion can depend on the app's data, so it is not counted. */
static struct line {
    const char *name;
    bool is_recursive;
} lines[LINES_MAX];
static size_t line_count;
static bool is_cut;

static struct watz_bytes find_map(struct watz_bytes aot)
{
    for (size_t at = AOT_HEADER_SIZE; at + 8 + sizeof(struct watz_stack_map) <= aot.size;) {
        const struct watz_bytes section = {aot.data + at + 8, watz_load32(aot.data + at + 4)};

        if (watz_load32(aot.data + at) == WATZ_AOT_CUSTOM_SECTION &&
            watz_load32(section.data) == WATZ_STACK_MAP_KIND)
            return section;
        at += 8 + (section.size + 3) / 4 * 4;
    }
    return WATZ_BYTES(NULL, 0);
}

bool watz_backtrace_load(struct watz_bytes aot, struct watz_bytes code)
{
    const struct watz_bytes section = find_map(aot);
    /* WAMR puts the size of its literals first, then those, and then the functions. */
    const size_t text_start = sizeof(uint32_t) + watz_load32(code.data);

    if (!section.size)
        return true;

    struct watz_stack_map *map = watz_port_reallocate(NULL, section.size);
    if (!map)
        return false;
    memcpy(map, section.data, section.size);
    functions = (struct steps){(const void *)(map + 1), map->function_count};
    frames = (struct steps){functions.first + functions.count, map->frame_count};
    names = (const char *)(frames.first + frames.count);
    text = WATZ_BYTES(code.data + text_start, functions.count ? code.size - text_start : 0);
    return true;
}

static uint32_t value_at(struct steps steps, size_t offset)
{
    while (steps.count > 1) {
        const size_t half = steps.count / 2;

        if (steps.first[half].start <= offset)
            steps.first += half;
        steps.count -= half;
    }
    return steps.first->value;
}

static bool add_line(const char *name)
{
    if (line_count && lines[line_count - 1].name == name)
        lines[line_count - 1].is_recursive = true;
    else if (line_count < LINES_MAX)
        lines[line_count++] = (struct line){name, false};
    else
        return false;
    return true;
}

/* Moves to the call in the function's caller. */
static bool leave_frame(struct watz_place *place, uint32_t frame)
{
    const uintptr_t *words = (const uintptr_t *)place->stack_pointer;
    const size_t size = frame >> WATZ_FRAME_SLOT_BITS;
    const size_t slot = frame & ((1U << WATZ_FRAME_SLOT_BITS) - 1);
    const uintptr_t end = (uintptr_t)watz_port_stack_end();

    if (frame == WATZ_FRAME_UNKNOWN || slot > size ||
        place->stack_pointer < (uintptr_t)watz_port_stack_start() || place->stack_pointer > end ||
        size > (end - place->stack_pointer) / sizeof(*words))
        return false;
    /* A return address can be the next function's first byte. */
    place->instruction = (slot ? words[size - slot] : place->link) - 1;
    place->stack_pointer += size * sizeof(*words);
    place->link = 0;
    return true;
}

void watz_backtrace_take(const struct watz_place *place)
{
    struct watz_place at = *place;

    for (size_t offset; !is_cut && (offset = at.instruction - (uintptr_t)text.data) < text.size;)
        is_cut = !add_line(names + value_at(functions, offset)) ||
                 !leave_frame(&at, value_at(frames, offset));
}

static uint8_t *put(uint8_t *out, const char *words)
{
    const size_t size = strnlen(words, WATZ_STACK_MAP_NAME_MAX);

    memcpy(out, words, size);
    return out + size;
}

size_t watz_backtrace_write(uint8_t *out)
{
    uint8_t *end = out;

    for (const struct line *line = lines; line < lines + line_count; line++) {
        end = put(put(end, "    in "), line->name);
        end = put(end, line->is_recursive ? RECURSIVE "\n" : "\n");
    }
    if (is_cut)
        end = put(end, "    ...\n");
    return (size_t)(end - out);
}
