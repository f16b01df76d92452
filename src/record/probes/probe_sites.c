#include "record/probes/probe_sites.h"

#include "record/agent/function_rules.h"
#include "symbols/function_exits.h"
#include "symbols/parameters.h"

// A site's tag. One that is both is a function that only returns.
enum {
    BEGINS = 1 << PROBE_BEGIN,
    ENDS = 1 << PROBE_END,
    FRAME_FETCHES = 2, // the last ones of a site, where spans end at a return
};

_Static_assert(PROBE_MOST_ARGUMENTS + FRAME_FETCHES <= UPROBE_MOST_FETCHES, "all are fetched");
_Static_assert((int)USDT_MOST_ARGUMENTS <= PROBE_MOST_ARGUMENTS, "all can be shown");

struct choice {
    struct function_visitor visitor;
    struct probe *probe;
    struct uprobes *uprobes;
    const struct uprobe_file *file;
    struct error *error;
    bool has_failed;

    enum probe_side side;
    struct function_rule rule;
    struct parameter_reader parameters;
    struct map taken; // addresses that have a site
    exit_array exits;
};

static enum probe_format format_at(const struct probe_spec *spec, size_t index) {
    return index < spec->argument_count ? spec->arguments[index].format : PROBE_DECIMAL;
}

static void make_label(struct probe *probe, const struct uprobe_site *site,
                       const struct uprobe_value *values, size_t count) {
    static const struct operand loaded = {.size = 8, .is_signed = true};
    probe_label_begin(&probe->label);
    for (size_t index = 0; index < count; index++) {
        const struct uprobe_fetch *fetch = &site->fetches[index];
        enum probe_format format = format_at(&probe->spec, index);
        struct uprobe_value value = values[index];
        if (format_at(&probe->spec, index + 1) == PROBE_LENGTH) {
            const struct uprobe_value *length = &values[++index];
            value.is_known &= length->is_known;
            value.is_cut &= length->number > value.length;
            value.length = length->number < value.length ? length->number : value.length;
        }
        probe_label_add(&probe->label, NULL, format,
                        fetch->expression.load_count ? &loaded : &fetch->operand, value);
    }
}

static void take_hit(const struct uprobe_site *site, const struct hit *hit,
                     const struct uprobe_value *values) {
    struct probe *probe = site->owner;
    struct probe_frame frame = {0};
    size_t count = site->fetch_count;
    if (probe->spec.ends_at_return) {
        count -= FRAME_FETCHES;
        frame = (struct probe_frame){values[count].number, values[count + 1].number};
    }
    if (site->tag & BEGINS) {
        make_label(probe, site, values, count);
        probe_begin(probe, hit, frame);
    }
    if (site->tag & ENDS)
        probe_end(probe, hit, frame);
}

// Without :args= the site gets the first `shown` operands; with it, it may use all `count`.
static void choose_fetches(struct choice *choice, struct uprobe_site *site,
                           const struct operand *operands, size_t shown, size_t count) {
    const struct probe_spec *spec = &choice->probe->spec;
    site->fetch_count = spec->has_arguments ? spec->argument_count : shown;
    for (size_t index = 0; index < site->fetch_count; index++) {
        const struct wire_name_expression *expression = &spec->arguments[index].expression;
        size_t number = spec->has_arguments ? expression->argument : index;
        if (number >= count) {
            choice->has_failed =
                !error_set(choice->error, "%s has no arg%zu: it has %zu %s", site->name, number,
                           count, count == 1 ? "argument" : "arguments");
            return;
        }
        site->fetches[index] = (struct uprobe_fetch){operands[number], *expression};
        const char *obstacle = uprobe_fetch_obstacle(&site->fetches[index]);
        if (obstacle)
            recording_note(choice->probe->recording, SOURCE_PROBES,
                           "arg%zu of %.200s shows as ? at a site in %s: %s", number, site->name,
                           choice->file->path, obstacle);
    }
}

static void add_site(struct choice *choice, struct uprobe_site *site) {
    if (choice->has_failed)
        return;
    if (choice->probe->spec.ends_at_return) {
        site->fetches[site->fetch_count++].operand =
            (struct operand){.form = OPERAND_REGISTER, .size = 8, .base = "sp"};
        site->fetches[site->fetch_count++].operand =
            (struct operand){.form = OPERAND_MEMORY, .size = 8, .base = "sp"};
    }
    site->stack_size = site->tag & BEGINS ? choice->probe->spec.stack_size : 0;
    site->on_hit = take_hit;
    site->owner = choice->probe;
    choice->has_failed = !uprobes_add(choice->uprobes, choice->file, site, choice->error);
}

static void consider_usdt(struct choice *choice, const struct usdt_site *found) {
    struct probe *probe = choice->probe;
    bool has_name = strcmp(found->name, probe->spec.names[choice->side]) == 0;
    bool has_provider = strcmp(found->provider, probe->spec.group) == 0;
    char *name = allocate_format("%s:%s", found->provider, found->name);
    if (has_name && has_provider) {
        struct uprobe_site site = {found->address, found->semaphore, name,
                                   .tag = 1U << choice->side};
        if (choice->side == PROBE_BEGIN)
            choose_fetches(choice, &site, found->arguments, found->argument_count,
                           found->argument_count);
        add_site(choice, &site);
        probe->is_found[choice->side] = true;
    } else {
        suggest_offer(&probe->near[choice->side], has_provider ? found->name
                                                  : has_name   ? name
                                                               : "");
        name_list_add(&probe->others, "%s", name);
    }
    free(name);
}

static bool is_glob(const struct choice *choice) {
    return strpbrk(choice->rule.glob, "*?");
}

// A glob may pass over a function, but a name that gives no hits would mislead.
static void refuse(struct choice *choice, const struct image_function *function,
                   const char *reason) {
    if (is_glob(choice))
        recording_note(choice->probe->recording, SOURCE_PROBES, "%.300s has no probe: %s",
                       function->name, reason);
    else
        choice->has_failed = !error_set(choice->error, "%.300s in %s cannot be probed: %s",
                                        function->name, choice->file->path, reason);
}

static void choose_parameters(struct choice *choice, struct uprobe_site *site,
                              const struct image_function *function) {
    struct operand operands[NAME_MAX_ARGUMENTS];
    size_t known =
        parameters_read(&choice->parameters, function->address, operands, COUNT_OF(operands));
    bool is_clone = strstr(function->symbol, ".isra.") || strstr(function->symbol, ".constprop.");
    for (size_t index = 0; is_clone && index < COUNT_OF(operands); index++)
        operands[index] = (struct operand){
            .size = 8, .obstacle = "the compiler made a clone that takes other arguments"};
    choose_fetches(choice, site, operands,
                   known < PROBE_MOST_ARGUMENTS ? known : PROBE_MOST_ARGUMENTS, COUNT_OF(operands));
}

static void add_function(struct choice *choice, const struct image_function *function) {
    const struct probe_spec *spec = &choice->probe->spec;
    size_t first_exit = choice->exits.count;
    const char *obstacle = function->is_indirect ? function->obstacle : NULL;
    // A symbol without a size may be a mere label, such as _etext, or one of data among the code.
    if (!function->size && is_glob(choice))
        return;
    if (!obstacle && spec->ends_at_return)
        obstacle = function_exits_find(choice->file->image, function, &choice->exits);
    if (obstacle) {
        refuse(choice, function, obstacle);
        return;
    }
    struct uprobe_site site = {function->address, 0, function->name, .tag = 1U << choice->side};
    if (choice->exits.count > first_exit && choice->exits.items[first_exit] == function->address)
        site.tag |= ENDS;
    if (choice->side == PROBE_BEGIN && (!spec->has_arguments || spec->argument_count))
        choose_parameters(choice, &site, function);
    add_site(choice, &site);
    choice->probe->is_found[choice->side] = true;
    choice->probe->is_found[PROBE_END] |= spec->ends_at_return;
}

// Until it is found, every name is wanted as a suggestion. A function calls its own .part.
static bool wants(struct function_visitor *visitor, const char *symbol) {
    const struct choice *choice = (struct choice *)visitor;
    return !choice->has_failed && !strstr(symbol, ".part.") &&
           (!choice->probe->is_found[choice->side] || strstr(symbol, choice->rule.clue));
}

static void visit(struct function_visitor *visitor, const struct image_function *function) {
    struct choice *choice = (struct choice *)visitor;
    char *bare = function_bare_name(function->name);
    if (!function_rule_matches(&choice->rule, function->name, bare) &&
        strcmp(choice->rule.glob, function->symbol) != 0) {
        suggest_offer(&choice->probe->near[choice->side], bare);
    } else if (!map_get(&choice->taken, function->address)) {
        map_put(&choice->taken, function->address, true);
        add_function(choice, function);
    }
    free(bare);
}

static void choose_functions(struct choice *choice) {
    const char *glob = choice->probe->spec.names[choice->side];
    choice->rule = (struct function_rule){.glob = (char *)glob, .clue = function_rule_clue(glob)};
    image_visit_functions(choice->file->image, &choice->visitor);
    char *name = allocate_format("a return of %s", glob);
    ARRAY_EACH (address, choice->exits) {
        if (!map_get(&choice->taken, *address))
            add_site(choice, &(struct uprobe_site){*address, 0, name, .tag = ENDS});
        map_put(&choice->taken, *address, true);
    }
    free(name);
}

bool probe_sites_choose(struct probe *probe, struct uprobes *uprobes,
                        const struct uprobe_file *file, struct error *error) {
    const struct probe_spec *spec = &probe->spec;
    if (spec->type == PROBE_TRACEPOINT || (spec->file && probe->file_key != file->key))
        return true;
    if (spec->type == PROBE_USDT && file->usdt.damaged)
        recording_note(probe->recording, SOURCE_PROBES,
                       "%s has damaged USDT notes, so some of its sites may lack their probe",
                       file->path);
    struct choice choice = {{wants, visit}, probe, uprobes,
                            file,           error, .parameters.image = file->image};
    size_t sides = spec->names[PROBE_END] && !spec->ends_at_return ? PROBE_SIDES : 1;
    for (; choice.side < sides; choice.side++) {
        if (spec->type == PROBE_FUNCTION)
            choose_functions(&choice);
        else
            ARRAY_EACH (site, file->usdt.list)
                consider_usdt(&choice, site);
    }
    parameters_clear(&choice.parameters);
    map_clear(&choice.taken);
    free(choice.exits.items);
    return !choice.has_failed;
}

bool probe_sites_check(struct probe *probe, const char *searched, struct error *error) {
    const struct probe_spec *spec = &probe->spec;
    enum probe_side side = probe_missing_side(probe);
    if (side == PROBE_SIDES)
        return true;
    if (spec->file)
        searched = spec->file;
    struct suggestion_text near = suggest_finish(&probe->near[side]);
    if (spec->type == PROBE_FUNCTION)
        return error_set(error, "no function %s in %s%s", spec->names[side], searched,
                         *near.text
                             ? near.text
                             : "; one that is inlined everywhere, or stripped, has no symbol");
    return error_set(error, "no USDT probe %s:%s in %s%s%s", spec->group, spec->names[side],
                     searched, *near.text ? near.text : "; the probes there: ",
                     *near.text ? "" : name_list_finish(&probe->others).text);
}
