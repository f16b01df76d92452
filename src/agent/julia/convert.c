// A conversion's instructions carry its number as their debug column, which Julia leaves at zero
// and never shows. Its start is marked by one of LLVM's pseudo probes, which the optimiser copies
// with the code, once for each unrolled iteration or vector lane. So the probes that remain run
// exactly as often as the conversion would have.
#include "agent/julia/convert.h"

#include "agent/call_stack.h"
#include "agent/channel.h"
#include "agent/julia/convert_bytes.h"
#include "agent/julia/convert_origin.h"
#include "agent/julia/convert_runs.h"
#include "agent/julia/parts.h"
#include "agent/state.h"
#include "agent/text.h"

#include <string.h>

#define MARKED_ATTRIBUTE "wick-converts" // its text is the function's signature
#define PROBE "llvm.pseudoprobe"
#define SIDE_EFFECT "llvm.sideeffect"

enum {
    NUMBERS = 65535 // a column has 16 bits
};

// Numbers are used again, long after the code that had them has been optimised.
static struct conversion {
    uint64_t owner; // a hash of its function's name
    uint64_t key;
    uint32_t previous; // in that function
    uint32_t statement;
    llvm_value marks[2];
    const struct conversion_site *site;
    bool has_calls;
    uint32_t counter;
} conversions[NUMBERS + 1];
static _Atomic uint64_t conversion_count;
static bool is_on;

static uint64_t owner_of(llvm_value function) {
    uint64_t hash = 1;
    for (const char *letter = llvm.GetValueName(function); *letter; letter++)
        hash = call_stack_mix(hash, (unsigned char)*letter);
    return hash;
}

static struct conversion *numbered(uint64_t number, uint64_t owner) {
    return number - 1 < NUMBERS && conversions[number].owner == owner ? &conversions[number] : NULL;
}

static llvm_value write_intrinsic(const struct llvm_writer *writer, const char *name,
                                  llvm_value *arguments, unsigned count) {
    llvm_value function = llvm.GetIntrinsicDeclaration(
        writer->module, llvm.LookupIntrinsicID(name, strlen(name)), NULL, 0);
    llvm_value call = llvm.BuildCall2(writer->builder, llvm.GlobalGetValueType(function), function,
                                      arguments, count, "");
    unsigned keeps_apart = llvm.GetEnumAttributeKindForName("nomerge", strlen("nomerge"));
    llvm.AddCallSiteAttribute(call, LLVM_FUNCTION_ATTRIBUTES,
                              llvm.CreateEnumAttribute(writer->context, keeps_apart, 0));
    return call;
}

// The side effect keeps LLVM from folding away a block that has little else but the probe.
static void write_marks(const struct llvm_writer *writer, uint32_t number) {
    llvm_value arguments[] = {llvm_word(writer, number), llvm_word(writer, 1),
                              llvm.ConstInt(llvm.IntTypeInContext(writer->context, 32), 0, false),
                              llvm_word(writer, UINT64_MAX)};
    conversions[number].marks[0] = write_intrinsic(writer, SIDE_EFFECT, NULL, 0);
    conversions[number].marks[1] = write_intrinsic(writer, PROBE, arguments, 4);
}

static void note_lack_of_lines(void) {
    CHANNEL_NOTE_ONCE(WIRE_DISPATCH, "conversions in code without line information are missing; "
                                     "run Julia without -g0");
}

bool convert_mark_statement(struct emission *emission, size_t index, llvm_metadata location) {
    struct conversion_origin origin;
    // All that a method of convert does is part of its caller's conversion.
    if (!is_on || !convert_origin_find(&emission->code, index, &origin) ||
        strcmp(statements_method_name(julia_instance_method(emission->code.instance)), "convert") ==
            0)
        return false;
    if (!location) {
        note_lack_of_lines();
        return false;
    }
    uint64_t owner = owner_of(emission->function);
    uint32_t number = emission->last_conversion;
    while (numbered(number, owner) && conversions[number].key != origin.key)
        number = conversions[number].previous;
    bool is_new = !numbered(number, owner);
    if (is_new) {
        number = (uint32_t)(conversion_count++ % NUMBERS) + 1;
        conversions[number] = (struct conversion){.owner = owner,
                                                  .key = origin.key,
                                                  .previous = emission->last_conversion,
                                                  .statement = (uint32_t)index};
        emission->last_conversion = number;
    }
    const struct llvm_writer *writer = &emission->writer;
    llvm.SetCurrentDebugLocation2(
        writer->builder,
        llvm.DIBuilderCreateDebugLocation(writer->context, llvm.DILocationGetLine(location), number,
                                          llvm.DILocationGetScope(location),
                                          llvm.DILocationGetInlinedAt(location)));
    if (is_new && origin.form != CONVERSION_DYNAMIC)
        write_marks(writer, number);
    return true;
}

static struct conversion *conversion_of(llvm_value instruction, uint64_t owner) {
    llvm_metadata location = llvm.InstructionGetDebugLoc(instruction);
    return location ? numbered(llvm.DILocationGetColumn(location), owner) : NULL;
}

// The conversion in which this is a call that may allocate, or NULL. Throwing does not count.
static struct conversion *conversion_of_call(llvm_value instruction, uint64_t owner) {
    struct conversion *conversion = conversion_of(instruction, owner);
    const char *callee = conversion ? llvm_callee_name(instruction) : NULL;
    if (!callee || text_after(callee, "llvm.") || strcmp(callee, "ijl_gc_queue_root") == 0 ||
        (text_after(callee, "julia.") && !text_after(callee, "julia.call") &&
         !text_after(callee, "julia.gc_alloc")))
        return NULL;
    llvm_value last = llvm.GetBasicBlockTerminator(llvm.GetInstructionParent(instruction));
    return last && !llvm.IsAUnreachableInst(last) ? conversion : NULL;
}

static void find_calls(llvm_value function, uint64_t owner) {
    for (llvm_value next = NULL; (next = llvm_next_instruction(function, next));) {
        struct conversion *conversion = conversion_of_call(next, owner);
        if (conversion)
            conversion->has_calls = true;
    }
}

static const struct conversion_site *describe(const struct julia_code *code, size_t statement) {
    struct conversion_origin origin;
    struct julia_text label;
    julia_text_clear(&label);
    convert_origin_find(code, statement, &origin);
    if (origin.form != CONVERSION_DYNAMIC)
        convert_origin_print(&label, code, &origin);
    return convert_site_make(label.letters, convert_origin_is_implicit(code, &origin));
}

void convert_finish_emission(struct emission *emission) {
    uint64_t owner = owner_of(emission->function);
    bool has_any = false;
    find_calls(emission->function, owner);
    for (struct conversion *conversion = numbered(emission->last_conversion, owner); conversion;
         conversion = numbered(conversion->previous, owner)) {
        if (conversion->has_calls || agent_settings.flags & WIRE_CALLS) {
            conversion->site = describe(&emission->code, conversion->statement);
            has_any = true;
        } else if (conversion->marks[0]) {
            // Nothing will be counted, so the optimiser gets the code as Julia made it.
            llvm.InstructionEraseFromParent(conversion->marks[0]);
            llvm.InstructionEraseFromParent(conversion->marks[1]);
        }
        conversion->has_calls = false; // the optimiser may yet remove them
    }
    if (has_any)
        llvm.AddTargetDependentFunctionAttr(emission->function, MARKED_ATTRIBUTE,
                                            emission_signature(emission));
}

// The place from which the outermost convert was inlined, if any was.
static llvm_metadata site_location(llvm_value instruction) {
    llvm_metadata site = llvm.InstructionGetDebugLoc(instruction);
    for (llvm_metadata inner = site, outer; inner; inner = outer) {
        struct site_frame frame = llvm_frame(inner);
        outer = llvm.DILocationGetInlinedAt(inner);
        if (outer && frame.function_length == strlen("convert") &&
            text_after(frame.function, "convert"))
            site = outer;
    }
    return site;
}

static void write_before(const struct llvm_writer *writer, llvm_value instruction,
                         llvm_metadata location) {
    llvm.PositionBuilderBefore(writer->builder, instruction);
    llvm.SetCurrentDebugLocation2(writer->builder, location);
}

static void wrap_call(const struct llvm_writer *writer, llvm_value call,
                      const struct conversion_site *site) {
    if (site->is_dynamic && strcmp(llvm_callee_name(call), "ijl_apply_generic") != 0)
        return;
    llvm_metadata location = site_location(call);
    write_before(writer, call, location);
    llvm_value arguments[] = {
        llvm_word(writer, (uint64_t)site),
        llvm_write_call(writer, convert_run_before_call, NULL, 0),
        site->is_dynamic
            ? llvm.BuildPtrToInt(writer->builder, llvm.GetOperand(call, 1), writer->word, "")
            : llvm_word(writer, 0)};
    write_before(writer, llvm.GetNextInstruction(call), location);
    llvm_write_call(writer, convert_run_after_call, arguments, 3);
}

static uint32_t counter_of(struct conversion *conversion, llvm_metadata location,
                           const char *function) {
    if (conversion->counter)
        return conversion->counter;
    struct code_site site = {.type = SITE_CONVERSION,
                             .label = conversion->site->label,
                             .detail = conversion->site->is_implicit ? "implicit" : ""};
    llvm_locate_site(&site, location, function);
    convert_site_explain(conversion->site);
    return conversion->counter = code_sites_report(&site);
}

static struct conversion *conversion_of_probe(llvm_value instruction, uint64_t owner) {
    const char *callee = llvm_callee_name(instruction);
    llvm_value number = callee && strcmp(callee, PROBE) == 0
                            ? llvm.IsAConstantInt(llvm.GetOperand(instruction, 0))
                            : NULL;
    return number ? numbered(llvm.ConstIntGetZExtValue(number), owner) : NULL;
}

// Removes the conversion's later probes from the block, as far as they are sure to run too.
static uint64_t absorb_probes(llvm_value probe, const struct conversion *conversion) {
    uint64_t count = 0;
    for (llvm_value next = llvm.GetNextInstruction(probe), instruction; (instruction = next);) {
        const char *callee = llvm_callee_name(instruction);
        if (callee && !text_after(callee, "llvm."))
            break;
        next = llvm.GetNextInstruction(instruction);
        if (conversion_of_probe(instruction, conversion->owner) == conversion) {
            llvm.InstructionEraseFromParent(instruction);
            count++;
        }
    }
    return count;
}

static void replace_probe(const struct llvm_writer *writer, llvm_value probe,
                          struct conversion *conversion, const char *function) {
    llvm_metadata location = site_location(probe);
    write_before(writer, probe, location);
    if (conversion->has_calls) {
        llvm_value site = llvm_word(writer, (uint64_t)conversion->site);
        llvm_write_call(writer, convert_run_begin, &site, 1);
    } else if (agent_settings.flags & WIRE_CALLS) {
        llvm_write_count(writer, counter_of(conversion, location, function),
                         1 + absorb_probes(probe, conversion));
    }
}

static bool has_probe(llvm_block block, const struct conversion *conversion) {
    llvm_value next = llvm.GetFirstInstruction(block);
    while (next && conversion_of_probe(next, conversion->owner) != conversion)
        next = llvm.GetNextInstruction(next);
    return next;
}

// LLVM 15 drops probes from a loop that it vectorises, and keeps one side effect for each vector.
static void count_vectors(const struct llvm_writer *writer, llvm_value function, uint64_t owner,
                          const char *signature) {
    for (llvm_value next = NULL; (next = llvm_next_instruction(function, next));) {
        const char *callee = llvm_callee_name(next);
        struct conversion *conversion =
            callee && strcmp(callee, SIDE_EFFECT) == 0 ? conversion_of(next, owner) : NULL;
        llvm_block block = llvm.GetInstructionParent(next);
        if (!conversion || !conversion->site || conversion->has_calls ||
            has_probe(block, conversion))
            continue;
        llvm_metadata location = site_location(next);
        write_before(writer, next, location);
        llvm_write_count(writer, counter_of(conversion, location, signature), llvm_lanes(block));
    }
}

void convert_instrument(const struct llvm_writer *writer, llvm_value function) {
    const char *signature = llvm_attribute_text(function, MARKED_ATTRIBUTE);
    if (!signature)
        return;
    uint64_t owner = owner_of(function);
    find_calls(function, owner);
    if (agent_settings.flags & WIRE_CALLS)
        count_vectors(writer, function, owner, signature);
    for (llvm_value next = llvm_next_instruction(function, NULL), instruction;
         (instruction = next);) {
        struct conversion *started = conversion_of_probe(instruction, owner);
        struct conversion *calling = conversion_of_call(instruction, owner);
        if (started && started->site)
            replace_probe(writer, instruction, started, signature);
        next = llvm_next_instruction(function, instruction);
        if (started)
            llvm.InstructionEraseFromParent(instruction);
        else if (calling && calling->site)
            wrap_call(writer, instruction, calling->site);
    }
}

static void start(void) {
    if (!llvm_hooks_start())
        return;
    if (convert_origin_learn() && llvm.LookupIntrinsicID(PROBE, strlen(PROBE)))
        is_on = convert_bytes_start();
    else
        CHANNEL_NOTE(WIRE_DISPATCH, "not recorded in this Julia: conversions (its line "
                                    "information or its LLVM is of an unknown kind)");
}

const struct julia_part julia_convert_part = {.sources = WIRE_DISPATCH, .start = start};
