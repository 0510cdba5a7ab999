/* Makes wire/stack_map.h from LLVM's unwind tables and the module's name section. */
#include "wire/stack_map.h"
#include "aotc.h"

#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/DebugInfo/DWARF/DWARFDebugFrame.h>
#include <llvm/Object/ObjectFile.h>

#include <map>

namespace
{

using llvm::StringRef;
using llvm::dwarf::UnwindLocation;
using Steps = std::vector<watz_stack_step>;

struct Function {
    uint32_t index; /* imports count */
    bool only_checks_stack;
};

template <typename T> T checked(llvm::Expected<T> result)
{
    if (!result)
        refuse("The compiler could not read its unwind tables: %s.",
               toString(result.takeError()).c_str());
    return std::move(*result);
}

/* Calls `take(id, content)` for each part that has an id and a size, up to the first faulty one. */
template <typename Take> void for_each_part(StringRef bytes, Take take)
{
    llvm::DataExtractor in(bytes, true, 0);
    llvm::DataExtractor::Cursor at(0);

    while (at && !in.eof(at)) {
        const uint64_t id = in.getULEB128(at);
        const StringRef content = in.getBytes(at, in.getULEB128(at));

        if (at)
            take(id, content);
    }
    consumeError(at.takeError());
}

StringRef after_number(StringRef bytes)
{
    return bytes.drop_while([](char byte) { return byte & 0x80; }).substr(1);
}

std::string harmless(StringRef name)
{
    std::string text = name.take_front(WATZ_STACK_MAP_NAME_MAX).str();

    std::replace_if(text.begin(), text.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
    return text;
}

/* As the specification asks, a faulty name section is no error. */
std::map<uint64_t, std::string> function_names(StringRef wasm)
{
    constexpr uint64_t custom_section = 0, function_subsection = 1;
    std::map<uint64_t, std::string> names;

    for_each_part(wasm.substr(8), [&](uint64_t id, StringRef section) {
        if (id != custom_section)
            return;

        const llvm::DataExtractor in(section, true, 0);
        uint64_t at = 0;
        if (in.getBytes(&at, in.getULEB128(&at)) != "name")
            return;
        for_each_part(section.substr(at), [&](uint64_t kind, StringRef list) {
            if (kind == function_subsection)
                for_each_part(after_number(list), [&](uint64_t index, StringRef name) {
                    names[index] = harmless(name);
                });
        });
    });
    return names;
}

std::map<uint64_t, Function> functions_by_start(const llvm::object::ObjectFile &object,
                                                uint32_t import_count)
{
    std::map<uint64_t, Function> functions;

    for (const auto &symbol : object.symbols()) {
        StringRef name = checked(symbol.getName());
        const bool is_checker = name.consume_front("aot_func#");
        uint32_t number = 0;

        if ((is_checker || name.consume_front("aot_func_internal#")) &&
            !name.getAsInteger(10, number))
            functions[checked(symbol.getAddress())] = {import_count + number, is_checker};
    }
    return functions;
}

uint32_t frame_of(const llvm::dwarf::UnwindRow &row, uint32_t stack_pointer, uint32_t link)
{
    const UnwindLocation &end = row.getCFAValue();
    const auto saved = row.getRegisterLocations().getRegisterLocation(link);
    const bool is_saved = saved && saved->getLocation() == UnwindLocation::CFAPlusOffset;
    const auto size = static_cast<uint32_t>(end.getOffset() / 8);
    const auto slot = static_cast<uint32_t>(is_saved ? -saved->getOffset() / 8 : 0);

    if (end.getLocation() != UnwindLocation::RegPlusOffset || end.getRegister() != stack_pointer ||
        size >> (32 - WATZ_FRAME_SLOT_BITS) || slot >> WATZ_FRAME_SLOT_BITS)
        return WATZ_FRAME_UNKNOWN;
    return size << WATZ_FRAME_SLOT_BITS | slot;
}

void add_step(Steps &steps, uint64_t start, uint32_t value)
{
    if (steps.empty() || steps.back().value != value)
        steps.push_back({static_cast<uint32_t>(start), value});
}

void add_frames(Steps &steps, const llvm::dwarf::FDE &entry, bool only_checks_stack,
                uint32_t stack_pointer)
{
    const auto link = static_cast<uint32_t>(entry.getLinkedCIE()->getReturnAddressRegister());
    uint32_t whole = 0;

    for (const auto &row : checked(llvm::dwarf::UnwindTable::create(&entry))) {
        const uint32_t frame = frame_of(row, stack_pointer, link);

        whole = std::max(whole, frame);
        if (!only_checks_stack)
            add_step(steps, row.getAddress(), frame);
    }
    /* It can trap only in its one call, so one step serves. */
    if (only_checks_stack)
        add_step(steps, entry.getInitialLocation(), whole);
}

template <typename T> void append(std::string &out, const T *items, size_t count)
{
    out.append(reinterpret_cast<const char *>(items), count * sizeof(T));
}

} // namespace

struct bytes stack_map(struct bytes wasm, uint32_t import_count, LLVMBinaryRef binary)
{
    const auto &object = *llvm::cast<llvm::object::ObjectFile>(llvm::object::unwrap(binary));
    const uint32_t stack_pointer = object.getArch() == llvm::Triple::x86_64 ? 7 : 31;
    const auto dwarf = llvm::DWARFContext::create(object);
    const auto code = functions_by_start(object, import_count);
    auto names = function_names(StringRef(reinterpret_cast<const char *>(wasm.data), wasm.size));
    Steps functions, frames;
    std::string text;
    uint32_t last_index = UINT32_MAX;

    /* A function follows the code that checks its stack, and the two share a step. */
    for (const auto &[start, function] : code) {
        if (std::exchange(last_index, function.index) == function.index)
            continue;

        const std::string &name = names[function.index];
        add_step(functions, start, static_cast<uint32_t>(text.size()));
        text += (name.empty() ? "function " + std::to_string(function.index) : name) + '\0';
    }
    for (const auto &entry : checked(dwarf->getEHFrame())->entries())
        if (const auto *function = llvm::dyn_cast<llvm::dwarf::FDE>(&entry)) {
            const auto found = code.find(function->getInitialLocation());

            if (found == code.end())
                refuse("The compiler's unwind tables do not match its code.");
            add_frames(frames, *function, found->second.only_checks_stack, stack_pointer);
        }

    static std::string section;
    const watz_stack_map head = {WATZ_STACK_MAP_KIND, static_cast<uint32_t>(functions.size()),
                                 static_cast<uint32_t>(frames.size())};
    append(section, &head, 1);
    append(section, functions.data(), functions.size());
    append(section, frames.data(), frames.size());
    section += text;
    return {reinterpret_cast<uint8_t *>(section.data()), section.size()};
}
