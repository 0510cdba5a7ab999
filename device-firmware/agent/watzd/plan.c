#include "agent/watzd/plan.h"

#include "wire/bundle.h"
#include "wire/mqtt.h"

#include <stdlib.h>

static watz_code add_app(struct plan *plan, const struct watz_desired_app *desired,
                         const struct watz_keys *release_keys, const struct board *board)
{
    struct watz_launch launch;
    watz_code code;

    if ((code = watz_launch_verify(desired->launch, release_keys, &launch)) != WATZ_OK ||
        (code = watz_launch_allows(&launch, board->id, desired->release)) != WATZ_OK)
        return code;
    if (!watz_bytes_equal(launch.app, desired->name) || plan_find(plan, desired->name) ||
        desired->bundle_size == 0)
        return WATZ_MALFORMED;
    if (desired->bundle_size > WATZ_BUNDLE_MAX)
        return WATZ_TOO_LARGE;

    struct plan_app *app = &plan->apps[plan->count++];
    app->desired = *desired;
    app->launch_sequence = launch.sequence;
    app->version = launch.version;
    app->minimum_version = launch.minimum_version;
    app->oldest_sequence = launch.oldest_sequence;
    app->volume_generation = launch.volume_generation;
    memcpy(app->launch_hash, launch.hash, WATZ_DIGEST_SIZE);
    return WATZ_OK;
}

static watz_code check(struct plan *plan, const struct board *board)
{
    struct watz_key_list keys;
    struct watz_desired desired;
    struct watz_bytes document;
    watz_code code =
        watz_mqtt_read_desired(WATZ_BYTES(plan->message, plan->size), &plan->key_list, &document);

    if (code != WATZ_OK ||
        (code = watz_key_list_verify(plan->key_list, board->fleet_root, &keys)) != WATZ_OK ||
        (code = watz_desired_verify(document, &keys.release, &desired)) != WATZ_OK)
        return code;
    if (memcmp(desired.device_id, board->id, WATZ_DEVICE_ID_SIZE) != 0)
        return WATZ_WRONG_DEVICE;
    plan->key_serial = keys.serial;
    plan->sequence = desired.sequence;
    for (size_t i = 0; i < desired.count && code == WATZ_OK; i++)
        code = add_app(plan, &desired.apps[i], &keys.release, board);
    return code;
}

watz_code plan_verify(struct watz_bytes message, const struct board *board, struct plan **plan)
{
    if (message.size == 0)
        return WATZ_MALFORMED;
    if (message.size > PLAN_MESSAGE_MAX)
        return WATZ_TOO_LARGE;

    struct plan *candidate = calloc(1, sizeof(*candidate) + message.size);
    if (!candidate)
        return WATZ_FAILED;
    candidate->size = message.size;
    memcpy(candidate->message, message.data, message.size);

    watz_code code = check(candidate, board);
    if (code == WATZ_OK)
        *plan = plan_hold(candidate);
    else
        free(candidate);
    return code;
}

bool plan_rules_out(const struct plan_app *launch, const struct plan_app *other)
{
    return other->version < launch->minimum_version ||
           other->launch_sequence < launch->oldest_sequence ||
           other->volume_generation < launch->volume_generation;
}

bool plan_is_older(const struct plan *plan, const struct plan *than)
{
    return plan && than && (plan->sequence < than->sequence || plan->key_serial < than->key_serial);
}

bool plan_came_from(const struct plan *plan, struct watz_bytes message)
{
    return plan && watz_bytes_equal(WATZ_BYTES(plan->message, plan->size), message);
}

const struct plan_app *plan_find(const struct plan *plan, struct watz_bytes name)
{
    for (size_t i = 0; plan && i < plan->count; i++)
        if (watz_bytes_equal(plan->apps[i].desired.name, name))
            return &plan->apps[i];
    return NULL;
}

struct plan *plan_hold(struct plan *plan)
{
    if (plan)
        plan->holders++;
    return plan;
}

void plan_release(struct plan *plan)
{
    if (plan && --plan->holders == 0)
        free(plan);
}
