/* A reduced model that was built from mirror images and half meshes, against the whole mesh. */
#include "tests/thermal/moulded.h"
#include "thermal/model.h"

typedef struct {
    const char *name;
    int32_t rows, columns, grid[RDR_AXES];
    rdr_rectangle hot_spot, bank;
    rdr_face_params top;
    const char *h_map;
    int32_t originals;   /**< The GPUs that are no image of an earlier one. */
    rdr_mirrors mirrors; /**< With every GPU at one power. */
} wafer_case;

enum { NONE, IN_X, IN_Y, BOTH };

static const wafer_case cases[] = {
    {"square", 3, 3, .originals = 3, .mirrors = BOTH},
    {"oblong", 2, 3, .originals = 2, .mirrors = BOTH},
    {"cut cells", 3, 3, {14, 15}, .originals = 4, .mirrors = BOTH},
    {"spot on the diagonal", 2, 2, {12, 12}, {1e-3, 1e-3, 5e-3, 5e-3}, .originals = 3},
    {"spot at a side", 2, 2, {12, 12}, {0, 10e-3, 5e-3, 5e-3}, .originals = 2, .mirrors = IN_Y},
    {"bank in a corner",
     2,
     2,
     {12, 12},
     .bank = {0, 0, 5e-3, 9e-3},
     .originals = 4,
     .mirrors = BOTH},
    {"flow",
     2,
     2,
     {12, 12},
     .top = {.flow_w_per_k = 200, .towards = RDR_FLOW_NORTH},
     .originals = 2,
     .mirrors = IN_X},
    {"warming", 2, 2, {12, 12}, .top = {.warming_k = 5}, .originals = 1, .mirrors = IN_Y},
    {"map of h",
     2,
     2,
     {12, 12},
     .h_map = "30000,70000\n30000,70000\n",
     .originals = 2,
     .mirrors = IN_Y},
};

static rdr_thermal_model *build(const wafer_case *wafer) {
    moulded materials;
    moulded_init(&materials, false);
    study stack;
    study_init(&stack, RDR_LAYOUT_WAFER);
    for (size_t i = 0; i < STUDY_LAYERS; i++)
        stack.layers[i].cells = 1;
    rdr_thermal_params *params = &stack.params;
    params->materials = materials.materials;
    params->material_count = RDR_COUNT(materials.materials);
    params->fill = "mould";
    params->settings.grid_tolerance_k = 50;
    memcpy(params->grid, wafer->grid, sizeof wafer->grid);
    const rdr_hot_spot spot = {wafer->hot_spot, 0.2};
    params->tile.hot_spots = &spot;
    params->tile.hot_spot_count = spot.place.width_m > 0;
    params->tile.bank_sites = &wafer->bank;
    params->tile.bank_site_count = wafer->bank.width_m > 0;
    params->top_face = wafer->top;
    if (wafer->h_map) params->top_face.h_map = test_file("h.csv", wafer->h_map);
    return study_model(&stack, wafer->rows, wafer->columns);
}

static void check_symmetries(const wafer_case *wafer, const rdr_package *package) {
    rdr_arena arena = {0};
    const rdr_mirror_image *images = rdr_package_mirror_images(package, &arena);
    int32_t originals = 0;
    for (int32_t i = 0; i < package->input_count; i++)
        originals += images[i].original == i;
    ASSERT_NEAR(wafer->name, originals, wafer->originals, 0);
    ASSERT_NEAR(wafer->name, rdr_package_mirrors(package, package->peak_w, 1), wafer->mirrors, 0);
    rdr_arena_clear(&arena);
}

/** Compares Laplace transforms of every response, the stored heat's too. */
static void check_responses(const wafer_case *wafer, const rdr_thermal_model *model,
                            double shift_per_s, double tolerance) {
    const rdr_reduced *reduced = &model->reduced;
    const size_t probes = (size_t)model->package.probe_count, stored = probes + RDR_SENSOR_STORED;
    rdr_volumes whole = {0};
    ASSERT_OK(rdr_volumes_build(&model->package, &model->plan.resolution, &whole, &test_error));
    for (size_t drive = 0; drive < reduced->drive_count; drive++) {
        double power_w[MAX_PROBES] = {0.0}, largest = 0.0;
        power_w[drive] = 1.0;
        rdr_system_heat(&whole.system, power_w, power_w[reduced->drive_count - 1], whole.b);
        ASSERT_OK(
            rdr_linear_solve(&whole.linear, shift_per_s, whole.b, 1e-8, whole.u, &test_error));
        rdr_system_sense(&whole.system, whole.u, whole.sensors);
        for (size_t probe = 0; probe < probes; probe++)
            largest = fmax(largest, whole.sensors[probe]);
        for (size_t sensor = 0; sensor <= stored; sensor += sensor + 1 == probes ? 2 : 1) {
            const double *residue =
                &reduced->residue[(drive * reduced->sensor_count + sensor) * reduced->terms];
            double sum = 0.0;
            for (size_t k = 0; k < reduced->terms; k++)
                sum += residue[k] * reduced->rate_per_s[k] / (reduced->rate_per_s[k] + shift_per_s);
            ASSERT_NEAR(wafer->name, sum, whole.sensors[sensor],
                        tolerance * (sensor == stored ? whole.sensors[stored] : largest));
        }
    }
    rdr_volumes_clear(&whole);
}

static void symmetry_changes_no_response(void **unused) {
    (void)unused;
    for (const wafer_case *wafer = cases; wafer < cases + RDR_COUNT(cases); wafer++) {
        rdr_thermal_model *model = build(wafer);
        check_symmetries(wafer, &model->package);
        check_responses(wafer, model, 0.0, 1e-5);
        check_responses(wafer, model, 50.0, 1e-3);
        rdr_thermal_model_free(model);
    }
}

static void unlike_or_overlapping_materials_break_a_mirror(void **unused) {
    (void)unused;
    const rdr_medium copper = {390, 390, 3.4e6}, silicon = {150, 150, 1.6e6};
    const rdr_extent left = {0, 0.6}, right = {0.4, 1}, all = {0, 1};
    const struct {
        rdr_patch patches[4];
        rdr_mirrors mirrors;
    } layers[] = {
        {{{{left, all}, copper},
          {{right, all}, copper},
          {{all, all}, silicon},
          {{all, all}, copper}},
         BOTH},
        {{{{all, all}, copper},
          {{all, all}, copper},
          {{left, all}, copper},
          {{right, all}, silicon}},
         IN_Y},
        {{{{left, all}, copper},
          {{left, all}, silicon},
          {{right, all}, silicon},
          {{right, all}, copper}},
         IN_Y},
    };
    for (size_t i = 0; i < RDR_COUNT(layers); i++) {
        rdr_package_layer layer = {.patch_count = 4, .patches = layers[i].patches};
        const rdr_package package = {.size_m = {1, 1}, .layer_count = 1, .layers = &layer};
        assert_int_equal(rdr_package_mirrors(&package, NULL, 1), layers[i].mirrors);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(symmetry_changes_no_response),
        cmocka_unit_test(unlike_or_overlapping_materials_break_a_mirror),
    };
    return RUN_TESTS(tests);
}
