#include "record/agent/script_probes.h"

#include "symbols/image_view.h"
#include "symbols/usdt.h"

static const char *const probe_names[PROBE_ROLE_COUNT] = {
    [PROBE_ENTRY] = "function__entry", [PROBE_RETURN] = "function__return", [PROBE_LINE] = "line"};

static void add_site(struct function_choice *choice, const struct image *image,
                     const struct usdt_site *found, enum probe_role role) {
    struct wire_probe_site site = {
        .address = found->address, .semaphore = found->semaphore, .role = role};
    // The agent refuses a site that is in no function.
    if (image_cfi(image))
        cfi_function_range(image_cfi(image), site.address, &site.function, &site.function_size);
    bytes_append(&choice->list, &site, sizeof site);
    choice->count++;
}

struct function_choice script_probes_choose(const struct module *module) {
    struct function_choice choice = {0};
    struct image *view = image_view_open(module->image);
    if (!view)
        return choice;
    struct usdt_sites sites = usdt_read(view);
    ARRAY_EACH (site, sites.list)
        for (enum probe_role role = 0; role < PROBE_ROLE_COUNT; role++)
            if (site->semaphore && strcmp(site->provider, "python") == 0 &&
                strcmp(site->name, probe_names[role]) == 0)
                add_site(&choice, module->image, site, role);
    usdt_clear(&sites);
    image_view_close(view);
    return choice;
}
