/* The installed header's calls that make and read a scenario. */
#include <ringdrift/ringdrift.h>

#include "app/scenario/scenario.h"
#include "core/memory.h"

#include <math.h>

const char *rdr_list_preset(size_t index) {
    return rdr_preset_name(index);
}

const char *rdr_describe_preset(size_t index) {
    return rdr_preset_summary(index);
}

rdr_status rdr_load(const char *source, rdr_scenario **scenario, rdr_error *err) {
    return rdr_scenario_load(source, NULL, 0, scenario, err);
}

static void replace(rdr_scenario **scenario, rdr_scenario *varied) {
    rdr_scenario_free(*scenario);
    *scenario = varied;
}

rdr_status rdr_set(rdr_scenario **scenario, const char *key, const char *value, rdr_error *err) {
    rdr_arena arena = {0};
    const char *set = rdr_arena_printf(&arena, "%s=%s", key, value);
    rdr_scenario *varied = NULL;
    const rdr_status status =
        set ? rdr_scenario_vary(*scenario, &set, 1, &varied, err) : rdr_out_of_memory(err);
    rdr_arena_clear(&arena);
    if (status == RDR_OK) replace(scenario, varied);
    return status;
}

rdr_status rdr_derive(const rdr_scenario *scenario, const char *text, const char *name,
                      const char *folder, rdr_scenario **derived, rdr_error *err) {
    return rdr_scenario_derive(scenario, (rdr_document){text, name, folder}, derived, err);
}

rdr_status rdr_set_controller(rdr_scenario **scenario, const rdr_controller *controller,
                              rdr_error *err) {
    if (!controller || !controller->function)
        return rdr_fail(err, RDR_EINPUT, "the controller has no function");
    rdr_scenario *varied = NULL;
    RDR_TRY(rdr_scenario_control(*scenario, controller, &varied, err));
    replace(scenario, varied);
    return RDR_OK;
}

rdr_status rdr_read_setting(const rdr_scenario *scenario, const char *key, const char **text,
                            double *number, rdr_error *err) {
    rdr_key_info info;
    RDR_TRY(rdr_scenario_key(scenario, key, &info, err));
    *text = info.text;
    *number = info.has_number && !info.is_replaced ? info.number : NAN;
    return RDR_OK;
}

rdr_status rdr_read_yaml(const rdr_scenario *scenario, const char *key, char **yaml,
                         rdr_error *err) {
    return rdr_scenario_resolve(scenario, key, yaml, err);
}

void rdr_release_scenario(rdr_scenario *scenario) {
    rdr_scenario_free(scenario);
}
