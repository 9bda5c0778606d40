/** A scenario: the user's file over its bases and the defaults, as the engines' parameters. */
#ifndef RDR_APP_SCENARIO_SCENARIO_H
#define RDR_APP_SCENARIO_SCENARIO_H

#include "app/scenario/cluster_params.h"
#include "app/scenario/topology_search.h"
#include "core/notes.h"
#include "core/units.h"
#include "network/params.h"
#include "photonics/endurance/endurance.h"
#include "photonics/params.h"
#include "photonics/spectrum/spectrum.h"
#include "thermal/params.h"
#include "workload/params.h"

#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>

typedef enum { RDR_COUPLING_CLOSED, RDR_COUPLING_STAGED } rdr_coupling;

typedef struct {
    rdr_coupling coupling;
    double assumed_all_to_all_s;
    int32_t iterations;     /**< 0: until settled. */
    int32_t max_iterations; /**< 0: as many as a fixed work allows. */
    double precision, cliff_probe;
    int64_t seed;
    double neighbour_tolerance_k;
    bool shares_identical, leaps;
} rdr_simulation_params;

typedef struct {
    const char *const *tuners;
    size_t tuner_count;
} rdr_compare_params;

typedef struct {
    const char *command;
    int32_t samples, refine;
    const char *const *constraints, *const *objectives, *const *plotted;
    size_t constraint_count, objective_count, plotted_count;
} rdr_explore_params;

typedef enum { RDR_SCAN_AUTO, RDR_SCAN_LINEAR, RDR_SCAN_LOG } rdr_scan_scale;

typedef struct {
    const char *key, *target, *from, *to;
    rdr_scan_scale scale;
    int32_t points;
    double tolerance;
} rdr_limit_params;

typedef struct {
    const char *const *inputs;
    size_t input_count;
    int32_t samples, iterations;
} rdr_sensitivity_params;

typedef struct {
    const char *const *parts;
    size_t part_count;
    int32_t iterations, full_depth_iterations;
} rdr_reproduce_params;

typedef struct {
    int32_t most_experts, slots, candidates, iterations; /**< 0: automatic. */
    int32_t expert_groups, node_limit, most_binaries;
} rdr_placement_params;

typedef struct {
    rdr_workload_params workload;
    rdr_thermal_params thermal;
    rdr_photonics_params photonics;
    rdr_network_params network;
    rdr_simulation_params simulation;
    rdr_endurance_params endurance;
    rdr_fit_params fit;
    rdr_topology_search_params topology_search;
    rdr_compare_params compare;
    rdr_cluster_params cluster;
    rdr_explore_params explore;
    rdr_limit_params limit;
    rdr_sensitivity_params sensitivity;
    rdr_placement_params placement;
    rdr_reproduce_params reproduce;
    struct {
        bool whole_steps;
    } validate;
} rdr_settings;

typedef struct rdr_scenario rdr_scenario; /**< Immutable; threads may share one. */

/** @param source  A YAML or JSON file, a preset's name, or NULL for the defaults alone.
 *  @param sets    `KEY=VALUE` texts, applied in order. */
rdr_status rdr_scenario_load(const char *source, const char *const *sets, size_t set_count,
                             rdr_scenario **scenario, rdr_error *err);
/** A new scenario with more settings, which reads no file again and may outlive `base`. */
rdr_status rdr_scenario_vary(const rdr_scenario *base, const char *const *sets, size_t set_count,
                             rdr_scenario **scenario, rdr_error *err);
/** The same, with a preset laid over the settings unless `preset` is NULL. */
rdr_status rdr_scenario_overlay(const rdr_scenario *base, const char *const *sets, size_t set_count,
                                const char *preset, rdr_scenario **scenario, rdr_error *err);

/** A scenario's text that is in no file. */
typedef struct {
    const char *text;
    const char *name;   /**< For messages. */
    const char *folder; /**< What its paths are relative to; NULL for the working directory. */
} rdr_document;

/** A new scenario with `document` laid over `base`, as a file is. */
rdr_status rdr_scenario_derive(const rdr_scenario *base, rdr_document document,
                               rdr_scenario **scenario, rdr_error *err);
/** A new scenario whose tuner calls a copy of `controller`. Those that vary it inherit that. */
rdr_status rdr_scenario_control(const rdr_scenario *base, const rdr_controller *controller,
                                rdr_scenario **scenario, rdr_error *err);
void rdr_scenario_free(rdr_scenario *scenario);

/** Valid as long as the scenario. */
const rdr_settings *rdr_scenario_settings(const rdr_scenario *scenario);
/** A file that a scenario was read from. */
typedef struct rdr_scenario_file {
    struct stat info;
    bool is_base;
    const struct rdr_scenario_file *next;
} rdr_scenario_file;

/** The first of them, or NULL. */
const rdr_scenario_file *rdr_scenario_files(const rdr_scenario *scenario);
/** Whether `key` is `prefix`, or lies within it. Every key lies within "". */
bool rdr_key_is_under(const char *key, const char *prefix);
/** Whether `key`, or anything under it, differs from its default. */
bool rdr_scenario_changes(const rdr_scenario *scenario, const char *key);

typedef enum {
    RDR_KEY_QUANTITY, /**< A number, with a unit unless its dimension is none or a fraction. */
    RDR_KEY_INTEGER,  /**< A whole number, or a whole quantity such as bytes. */
    RDR_KEY_FLAG,
    RDR_KEY_CHOICE, /**< One of a list of names, held as an enum. */
    RDR_KEY_NAME,   /**< One of a list of names, held as text. */
    RDR_KEY_TEXT,
    RDR_KEY_PATH,
    RDR_KEY_SECTION, /**< A fixed set of keys; also one record of a list or a map. */
    RDR_KEY_LIST,
    RDR_KEY_MAP,  /**< Records under names that the user picks. */
    RDR_KEY_UNION /**< One of several forms. */
} rdr_key_type;

typedef struct {
    rdr_key_type type;       /**< Of a union that has a value, the type of its present form. */
    rdr_dimension dimension; /**< Likewise. */
    bool has_number;         /**< False unless a quantity, integer or flag, and not `auto`. */
    double number;           /**< In SI, and temperatures in Celsius. */
    bool is_replaced;        /**< By one of its alternatives. */
    const char *text; /**< A single value as written, valid as long as the scenario; or NULL. */
} rdr_key_info;

/** What `key` is and holds. It is spelt as in `--set`; an unknown one is refused with the nearest.
 */
rdr_status rdr_scenario_key(const rdr_scenario *scenario, const char *key, rdr_key_info *info,
                            rdr_error *err);

/** If an engine refused a key (`rdr_fail_key`), puts its file, line and name before the message. */
void rdr_scenario_locate(const rdr_scenario *scenario, rdr_error *err);

/** Every key under `prefix` ("" for all) with its value, as malloc'ed YAML with absolute paths.
 *  Loading the whole gives the same settings and the same text again. */
rdr_status rdr_scenario_resolve(const rdr_scenario *scenario, const char *prefix, char **yaml,
                                rdr_error *err);

/** Adds "key: value" for each key under `prefix` that bears on this scenario and whose default,
 *  or value from a preset, is assumed: neither published nor measured. */
void rdr_scenario_assumptions(const rdr_scenario *scenario, const char *prefix, rdr_notes *lines);
/** Adds a note for each changed key that has no effect in this scenario. */
void rdr_scenario_unused(const rdr_scenario *scenario, rdr_notes *notes);

/** The table of keys as a JSON Schema, and as the manual's reference page. */
rdr_status rdr_write_schema(FILE *stream, rdr_error *err);
rdr_status rdr_write_key_reference(FILE *stream, rdr_error *err);

/** The files in configs/, compiled in. The first is a name list (core/names.h); the summary is the
 *  comment that a preset starts with. */
const char *rdr_preset_name(size_t index);
const char *rdr_preset_summary(size_t index);
const char *rdr_preset_text(size_t index);

#endif
